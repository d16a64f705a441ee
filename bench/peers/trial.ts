import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import Libsql from 'libsql';
import { median, scratch } from '../measure.ts';

/** What `work.mjs` is told. */
export interface Order {
  shape: 'chain' | 'fan';
  kind: 'empty' | 'shell' | 'read';
  size: number;
  runs: number;
  rounds: number;
  cold?: boolean;
}

export interface Engine {
  name: string;
  node: string;
  script: string;
  env: NodeJS.ProcessEnv;
}

/** Where it was cut off, its figures are only the least that they could be. */
export interface Trial {
  name: string;
  cutOff: boolean;
  ms: number;
  peak: number;
  stored: number;
}

type Message = { type: 'began' } | { type: 'ended'; ms: number; peak: number } | { type: 'stored'; bytes: number };

/** A database counts as it would stand after a checkpoint, just as Postgres counts without its write-ahead log. */
function bytesOf(file: string): number {
  if (!file.endsWith('.db')) return statSync(file).size;
  const connection = new Libsql(file);
  const sql = 'SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size';
  const { bytes } = connection.prepare(sql).get() as { bytes: number };
  connection.close();
  return bytes;
}

function bytesWritten(folder: string): number {
  return readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && !/(^s\d+\.txt|\.json|-wal|-shm)$/.test(entry.name))
    .reduce((sum, entry) => sum + bytesOf(join(entry.parentPath, entry.name)), 0);
}

/** One engine on one order, in a new process and a new folder. A round that takes over `limitMs` ends it. */
export async function trial({ name, node, script, env }: Engine, order: Order, limitMs?: number): Promise<Trial> {
  const cwd = scratch();
  if (order.kind === 'read')
    for (let index = 0; index < order.size; index++)
      writeFileSync(join(cwd, `s${index}.txt`), randomBytes(75_000).toString('base64'));
  const child = spawn(node, [script, JSON.stringify(order)], { cwd, env, stdio: ['ignore', 2, 2, 'pipe'] });
  const kill = (): boolean => child.kill('SIGKILL');
  process.prependListener('exit', kill);
  const closed = once(child, 'close');
  const times: number[] = [];
  let [peak, bytes, timer]: [number, number?, NodeJS.Timeout?] = [0];
  for await (const line of createInterface(child.stdio[3] as Readable)) {
    const message = JSON.parse(line) as Message;
    clearTimeout(timer);
    if (message.type === 'began' && limitMs) timer = setTimeout(kill, limitMs);
    if (message.type === 'stored') bytes = message.bytes;
    if (message.type === 'ended') {
      times.push(message.ms);
      peak ||= message.peak;
    }
  }
  clearTimeout(timer);
  await closed;
  process.off('exit', kill);
  if (!child.killed && child.exitCode !== 0) throw new Error(`${name} failed on ${JSON.stringify(order)}.`);
  const stored = (bytes ?? bytesWritten(cwd)) / 1e6;
  rmSync(cwd, { recursive: true });
  // A peer that finished a round in time is judged by the rounds that it finished.
  const cutOff = times.length === 0;
  return { name, cutOff, ms: cutOff ? limitMs! : median(times), peak, stored };
}
