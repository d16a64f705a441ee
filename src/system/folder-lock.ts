import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../model/errors.ts';
import { identify, livenessOf } from './process-identity.ts';

const [SHORTEST_POLL_MS, LONGEST_POLL_MS] = [25, 250];

/** Others take and drop the lock meanwhile, so finding it there, or gone, is no error. */
function ignoringRaces<Value>(act: () => Value): Value | undefined {
  try {
    return act();
  } catch (error) {
    if (!['ENOENT', 'ENOTEMPTY', 'EEXIST', 'EPERM'].includes(codeOf(error) ?? '')) throw error;
    return undefined;
  }
}

function drop(lock: string, holder: string): void {
  rmSync(join(lock, holder), { force: true });
  ignoringRaces(() => rmdirSync(lock));
}

function isDead(holder: string): boolean {
  const [pid, started, boot] = holder.split('_');
  return livenessOf({ pid: Number(pid), started: Number(started), boot }) === 'dead';
}

/**
 * Takes a lock among processes and gives the function that drops it, or nothing where it is held. The lock is a folder
 * whose one file names its holder, so clearing a dead holder's name can never clear a live one's.
 */
export function tryLock(lock: string): (() => void) | undefined {
  const holders = ignoringRaces(() => readdirSync(lock));
  if (holders && !holders.every(isDead)) return undefined;
  for (const dead of holders ?? []) drop(lock, dead);
  if (existsSync(lock)) ignoringRaces(() => rmdirSync(lock));
  const { pid, started, boot } = identify(process.pid);
  const unique = randomUUID();
  const [holder, draft] = [[pid, started, boot, unique].join('_'), `${lock}.${unique}`];
  mkdirSync(draft, { recursive: true });
  writeFileSync(join(draft, holder), '');
  ignoringRaces(() => renameSync(draft, lock));
  if (!existsSync(draft)) return () => drop(lock, holder);
  rmSync(draft, { recursive: true });
  return undefined;
}

export async function withLock<Value>(lock: string, work: () => Promise<Value>, signal?: AbortSignal): Promise<Value> {
  let unlock = tryLock(lock);
  // An agent may hold a lock for minutes, and outside Linux each check of its holder starts a process.
  for (let ms = SHORTEST_POLL_MS; !unlock; unlock = tryLock(lock))
    await sleep(Math.min(ms++, LONGEST_POLL_MS), undefined, { signal });
  try {
    return await work();
  } finally {
    unlock();
  }
}
