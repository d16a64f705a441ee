import { expect, test } from 'vitest';
import { baton, killedAfterCommit } from '../support/cli.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const counted = (id, command, more) => sh(id, `echo ${id} >> ran; ${command}`, more);

const branching = [
  counted('root', `echo '["x", "y"]'`),
  counted('left', 'echo left of {{steps.root.stdout}}'),
  counted('never', 'echo never', { condition: '{{steps.left.exitCode != 0}}' }),
  { id: 'pause', type: 'wait', durationMs: 20, after: ['root'] },
  {
    id: 'each',
    type: 'iterator',
    items: '{{steps.root.stdout}}',
    concurrency: 2,
    runStep: { type: 'shell', command: 'echo each[{{inputs.index}}]/step >> ran; echo got {{inputs.item}}' },
  },
  { id: 'gate', type: 'suspend', after: ['never', 'each'] },
  {
    id: 'save',
    type: 'file',
    action: 'write',
    path: 'out',
    content: '{{steps.left.stdout}} {{steps.each.results[1].stdout}}',
  },
  counted('end', 'cat out'),
];

/** Drives the workflow to its end, and has the process killed after the nth commit of the stage. */
async function runKilled(stage, n) {
  const ws = workspace();
  ws.define('w', branching);
  const app = await ws.app();
  const latest = async () => (await app.runs())[0];
  if (stage === 'resume') await app.settled(await app.start({ workflow: 'w', source: 'test' }));
  const args = stage === 'run' ? ['run', 'w'] : ['resume', (await latest()).runId];
  const { signal } = await baton(ws, args, killedAfterCommit(n));

  const runId = (await latest())?.runId ?? (await app.start({ workflow: 'w', source: 'test' }));
  const labels = ['root', 'left', 'each[0]/step', 'each[1]/step', 'end'];
  const steps = await Promise.all(labels.map((label) => app.step(runId, label)));
  const finished = labels.filter((_, index) => steps[index]?.status === 'completed');
  let report = await app.report(runId);
  for (let turns = 0; report.status !== 'completed'; turns++) {
    expect(turns).toBeLessThan(4);
    if (report.status === 'suspended' || (await app.isStranded(runId))) await app.resume(runId);
    report = await app.settled(runId);
  }
  const ran = ws.read('ran').split('\n');
  for (const label of finished)
    expect(
      ran.filter((line) => line === label),
      `${label}, killed at ${stage} ${n}`,
    ).toHaveLength(1);
  return { killed: signal === 'SIGKILL', steps: report.steps, result: report.result };
}

test.each([
  ['run', 12],
  ['resume', 6],
])(
  'a kill after any commit of `baton %s` leaves the result as it is, and repeats no finished step',
  { timeout: 180_000 },
  async (stage, least) => {
    const whole = await runKilled(stage, Infinity);
    expect(whole).toMatchObject({ killed: false, result: { stdout: 'left of ["x", "y"] got y' } });
    let n = 1;
    for (let killed = true; killed; n++) {
      const outcome = await runKilled(stage, n);
      ({ killed } = outcome);
      expect({ ...outcome, killed: false }).toEqual(whole);
    }
    expect(n).toBeGreaterThan(least);
  },
);
