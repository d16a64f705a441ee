import path from 'node:path';
import { existsSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { identify } from '../../src/system/process-identity.ts';
import { isAlive } from '../support/liveness.ts';
import { call } from '../support/model.ts';

/** A tool call that never ends, and tells its own process and the server's. */
export const sleepInShell = (file: string) =>
  call('bash', { command: `echo $$ $PPID > ${file}; exec sleep 600`, description: 'Sleep' });

export async function sleepingProcesses(root: string, name: string) {
  const file = path.join(root, name);
  const read = () => (existsSync(file) ? readFileSync(file, 'utf8') : '');
  await expect.poll(read, { timeout: 100_000 }).toMatch(/^\d+ \d+\n/);
  const [command, server] = read().split(' ').map(Number) as [number, number];
  return { command, server };
}

export const isRunning = (pid: number) => isAlive(identify(pid));
