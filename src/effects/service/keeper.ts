// The parent of a service: a process of its own, which outlives the Baton that started it and masks what it logs.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { codeOf, messageOf } from '../../model/errors.ts';
import { parseJson, type Json } from '../../model/json.ts';
import { tryLock } from '../../system/folder-lock.ts';
import { identify } from '../../system/process-identity.ts';
import { endTree } from '../../system/process-tree.ts';
import { runProcess, type Exit } from '../../system/run-process.ts';
import { Masker } from '../masker.ts';
import type { Command } from '../shell/command.ts';
import { deathMessage, floodMessage, TAIL_LENGTH } from '../shell/exit-message.ts';
import { writeRecord, type ServiceRecord } from './records.ts';
import { rollingLog } from './rolling-log.ts';

const [RECORD_POLL_MS, FLOOD_WINDOW_MS] = [500, 60_000];
/** At a shutdown the command may get its signal just before the keeper does. */
const SHUTDOWN_MS = 100;
const LONGEST_LINE = 8000;

export interface KeeperOrder extends Pick<ServiceRecord, 'key' | 'alarm'> {
  command: Command;
  recordFile: string;
  logFile: string;
  /** The log waits until the step's `secretOutputs` are known. */
  holdsLog: boolean;
  secrets: string[];
  /** The folders of locks that keep their dependencies in the worktrees that it names. */
  visits: string[];
  /** The line that says that it is ready. */
  pattern?: string;
  /** The most that it may print in a minute. */
  mostBytes: number;
}

/** The step has completed. */
export type Handover = { secretOutputs: Json[] };

export type KeeperNews =
  | { type: 'started' }
  | { type: 'matched'; line: string }
  | { type: 'ended'; error: string; exit?: Exit; unstarted?: { code?: string; syscall?: string } };

const stopping = new AbortController();
const stop = (): void => stopping.abort();
/** Until its step has completed, a service goes with the process that started it. */
let isKept = false;
const masker = new Masker();
const held: (() => void)[] = [];

function tell(news: KeeperNews): Promise<unknown> {
  return new Promise((resolve) => (process.connected ? process.send!(news, resolve) : resolve(undefined)));
}

/** Tells of the first line that matches. One that is not finished yet may be a prompt, so it counts after a pause. */
function lineWatcher(pattern: RegExp): (text: string) => void {
  let [rest, found] = ['', false];
  let pause: NodeJS.Timeout | undefined;
  const look = (lines: string[]): void => {
    const line = lines.map((each) => stripVTControlCharacters(each)).find((each) => pattern.test(each));
    if (line !== undefined) void tell({ type: 'matched', line });
    found = line !== undefined;
  };
  return (text) => {
    clearTimeout(pause);
    if (found) return;
    const lines = (rest + text).split(/\r\n?|\n/);
    rest = lines.pop()!.slice(-LONGEST_LINE);
    look(lines);
    if (!found && rest) pause = setTimeout(look, 250, [rest]);
  };
}

/** It only takes secrets in, so whoever else reaches it can learn nothing. */
function openInbox(): { path: string; close(): void } {
  const name = `baton-${randomUUID()}.sock`;
  const path = process.platform === 'win32' ? `\\\\.\\pipe\\${name}` : join(tmpdir(), name);
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    textOf(socket)
      .then(
        (text) => void masker.add(parseJson(text) ?? []),
        () => undefined,
      )
      .finally(() => socket.destroy());
  });
  server.on('error', () => undefined).listen(path);
  return { path, close: () => void server.close() };
}

async function keep(order: KeeperOrder): Promise<void> {
  const { key, alarm, command, recordFile, logFile, holdsLog, secrets, pattern, mostBytes } = order;
  for (const folder of order.visits) process.once('exit', tryLock(join(folder, randomUUID()))!);
  masker.add(secrets);
  const inbox = openInbox();
  const record: ServiceRecord = { key, alarm, machine: hostname(), keeper: identify(process.pid), inbox: inbox.path };
  writeRecord(recordFile, record);
  // A history that is being moved is gone for a moment.
  let misses = 0;
  setInterval(() => (misses = existsSync(recordFile) ? 0 : misses + 1) > 1 && stop(), RECORD_POLL_MS);

  const log = rollingLog(logFile);
  let [tail, printed] = ['', 0];
  setInterval(() => (printed = 0), FLOOD_WINDOW_MS);
  const [stdout, stderr] = [1, 2].map(() => {
    const [decoder, watch] = [
      new StringDecoder(),
      pattern === undefined ? undefined : lineWatcher(new RegExp(pattern)),
    ];
    const masked = masker.stream((text) => {
      log(text);
      tail = (tail + text).slice(-TAIL_LENGTH);
    });
    const write = (bytes: Buffer): void => {
      if ((printed += bytes.length) > mostBytes) throw new Error(floodMessage(mostBytes, ' in a minute'));
      const text = decoder.write(bytes);
      if (holdsLog && !isKept) held.push(() => masked.write(text));
      else masked.write(text);
      watch?.(text);
    };
    return { write, end: () => masked.end() };
  });

  const ending = await runProcess({
    ...command,
    // Many servers and watchers, such as esbuild's, take the end of their input for the order to stop.
    keepsInputOpen: true,
    signal: stopping.signal,
    onStart(leader) {
      writeRecord(recordFile, Object.assign(record, { leader }));
      void tell({ type: 'started' });
    },
    onStdout: stdout!.write,
    onStderr: stderr!.write,
  }).then(
    (exit) => ({ exit }),
    (error: NodeJS.ErrnoException) => ({ error }),
  );
  await endTree({ leader: record.leader, marker: command.marker, ours: true });
  for (const stream of [stdout, stderr]) stream!.end();
  inbox.close();
  await sleep(stopping.signal.aborted ? 0 : SHUTDOWN_MS);
  if (stopping.signal.aborted || !existsSync(recordFile)) return;
  const error = 'exit' in ending ? deathMessage(ending.exit, tail) : masker.text(messageOf(ending.error));
  writeRecord(recordFile, { ...record, error });
  const more = 'exit' in ending ? ending : { unstarted: { code: codeOf(ending.error), syscall: ending.error.syscall } };
  await tell({ type: 'ended', error, ...more });
}

for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, stop);
process.on('disconnect', () => isKept || stop());
process.on('message', (message: KeeperOrder | Handover) => {
  if ('command' in message)
    return void keep(message)
      .catch((error: unknown) => tell({ type: 'ended', error: messageOf(error) }))
      .finally(() => process.exit());
  isKept = true;
  masker.add(message.secretOutputs);
  for (const write of held.splice(0)) write();
});
