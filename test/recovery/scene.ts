import { spawn } from 'node:child_process';
import { once } from 'node:events';
import Libsql from 'libsql';
import { expect, onTestFinished, vi } from 'vitest';
import { askSystem } from '../../src/system/process-identity.ts';
import { baton } from '../support/cli.ts';
import { sh, untilFile } from '../support/steps.ts';

export const DB = '.opencode/data/workflows.db';
export const gate = (id, more = {}) => ({ id, type: 'suspend', ...more });
export const lines = (ws, name = 'ran') => (ws.exists(name) ? ws.read(name).split('\n').slice(0, -1) : []);
export const stateOf = (pid) => askSystem('ps', '-o', 'stat=', '-p', String(pid));
export const isRunning = (pid) => /^[^Z]/.test(stateOf(pid));

/** A step that adds its process id to `pids`, and runs until there is a file `go`. */
export const held = (id, more = {}) => sh(id, `echo $$ >> pids; ${untilFile('go')}`, more);

export function sql(ws, text) {
  const database = new Libsql(ws.stored('workflows.db'));
  database.exec(`PRAGMA busy_timeout = 20000; ${text}`);
  database.close();
}

/** Has another process take the write lock. Returns the function that gives it up. */
export async function lock(ws) {
  const script = `globalThis.database = new (require('libsql'))(process.argv[1]);
    database.exec('PRAGMA busy_timeout = 20000; BEGIN IMMEDIATE');
    console.log('held');
    process.stdin.resume();`;
  const child = spawn(process.execPath, ['-e', script, ws.stored('workflows.db')]);
  onTestFinished(() => void child.kill());
  await once(child.stdout, 'data');
  return async () => {
    child.stdin.end();
    await once(child, 'exit');
  };
}

/** Moves one of this process's clocks, which goes on ticking. */
export function shiftable(clock) {
  const real = clock.now.bind(clock);
  let offset = 0;
  const spy = vi.spyOn(clock, 'now').mockImplementation(() => real() + offset);
  onTestFinished(() => spy.mockRestore());
  return (ms) => void (offset += ms);
}

/** Starts a run in a CLI, and returns once a step of it is held, or `ready` says so. */
export async function startElsewhere(ws, definition, ready = () => lines(ws, 'pids').length > 0) {
  ws.define('w', definition);
  const owner = baton(ws, ['run', 'w']);
  const app = await ws.app();
  await expect.poll(async () => (await app.runs()).length).toBe(1);
  const [{ runId }] = await app.runs();
  await expect.poll(() => ready(app, runId)).toBeTruthy();
  return { app, runId, owner };
}

export async function crash(ws, definition, ready = undefined) {
  const { owner, ...rest } = await startElsewhere(ws, definition, ready);
  owner.child.kill('SIGKILL');
  await owner;
  return rest;
}
