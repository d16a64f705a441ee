import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { livenessOf, type ProcessIdentity } from '../../system/process-identity.ts';
import { endTree, send } from '../../system/process-tree.ts';
import { stepMarker } from '../background-processes.ts';
import { isHere, readRecord, removeRecord } from './records.ts';

const [POLL_MS, PATIENCE_MS] = [20, 6000];

/** The keeper alone is told, so that its command gets one signal, and what that prints as it ends is logged. */
export async function endKeeper(keeper: ProcessIdentity): Promise<void> {
  const isAlive = (): boolean => livenessOf(keeper) === 'alive';
  if (process.platform !== 'win32' && isAlive()) {
    send(keeper.pid, 'SIGTERM');
    for (let waited = 0; waited < PATIENCE_MS && isAlive(); waited += POLL_MS) await sleep(POLL_MS);
  }
  if (isAlive()) await endTree({ leader: keeper });
}

/** Ends a service and all that it started, whether or not its keeper still runs. */
export async function endService(file: string, runId: string): Promise<void> {
  const record = readRecord(file);
  if (record && isHere(record)) {
    await endKeeper(record.keeper);
    await endTree({ leader: record.leader, marker: stepMarker(runId, record.key) });
    if (process.platform !== 'win32' && /baton-[\da-f-]+\.sock$/.test(record.inbox))
      rmSync(record.inbox, { force: true });
  }
  removeRecord(file);
}
