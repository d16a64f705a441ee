import { startTemporal } from '../../support/temporal.ts';
import { recordedWorkspace } from './recorded-workspace.ts';
import { takeSnapshot } from './snapshot.ts';

/** Records the history of a run that waits for an approval and then ends, with the key and the store that open it. */
export async function recordTemporal(dist) {
  const temporal = await startTemporal();
  const ws = recordedWorkspace(dist, 'temporal', temporal.env());
  const worker = ws.start('worker');
  try {
    const runId = await ws.reach('suspended', 'run', 'cluster', 'token=recorded-secret');
    await ws.reach('completed', 'resume', runId, '{"note": "fine"}');
    const history = await temporal.cli('workflow', 'show', '--follow=false', '--workflow-id', runId);
    return { runId, history, files: takeSnapshot((path) => /^state\/(key$|temporal\/payloads\/)/.test(path)) };
  } finally {
    worker.child.kill('SIGKILL');
    await Promise.all([worker.ended, temporal.close()]);
  }
}
