import { hash } from 'node:crypto';
import { closeSync, existsSync, fstatSync, mkdirSync, openSync, readSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { Key } from '../model/run/keys.ts';
import type { LogChunk } from '../model/run/summary.ts';

const CHUNK_BYTES = 256 * 1024;
export const SPILL_NAME = /\.\d+\.txt$/;

export function runFolder(dataDir: string, runId: string): string {
  return join(dataDir, 'runs', runId);
}

/** It is in Baton's home, where neither git nor a move of the repository reaches it. */
export function artifactsFolder(home: string, workOf: string): string {
  return resolve(home, 'artifacts', workOf);
}

/** The hash tells apart keys that read the same once they are cut to what every file system allows. */
export function runFile(dataDir: string, runId: string, key: Key, extension: string): string {
  const suffix = hash('sha1', key).slice(0, 10);
  return join(runFolder(dataDir, runId), `${key.replace(/[^\w-]+/g, '.').slice(-60)}.${suffix}.${extension}`);
}

/**
 * Whether the `file` of an `Oversize` is one that Baton wrote, and so holds the output's true bytes while a run that has
 * that output is under way. Data from outside may look like an `Oversize`, and name any file.
 */
export function isSpillFile(dataDir: string, file: unknown): boolean {
  return typeof file === 'string' && SPILL_NAME.test(file) && resolve(file, '..', '..') === resolve(dataDir, 'runs');
}

/** A file that exists only once something is written to it. Writes block, so a fast producer cannot fill memory. */
export function appender(pathOf: () => string): { write(data: string | Uint8Array): void; close(): void } {
  let descriptor: number | undefined;
  return {
    write(data) {
      if (descriptor === undefined) {
        const path = pathOf();
        if (!existsSync(dirname(path))) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
        descriptor = openSync(path, 'a', 0o600);
      }
      writeFileSync(descriptor, data);
    },
    close() {
      if (descriptor !== undefined) closeSync(descriptor);
      descriptor = undefined;
    },
  };
}

export function readLog(file: string, from: number): LogChunk {
  if (!existsSync(file)) return { text: '', start: 0, end: 0, size: 0, file };
  const descriptor = openSync(file, 'r');
  try {
    const { size } = fstatSync(descriptor);
    const offset = from < 0 ? Math.max(0, size + from) : Math.min(from, size);
    const bytes = Buffer.alloc(Math.min(CHUNK_BYTES + 1, size - offset));
    readSync(descriptor, bytes, 0, bytes.length, offset);
    // Both ends move off the middle of a character.
    const continues = (at: number): boolean => ((bytes[at] ?? 0) & 0xc0) === 0x80;
    let [first, last] = [0, Math.min(CHUNK_BYTES, bytes.length)];
    while (continues(first)) first++;
    while (last > first && continues(last)) last--;
    return { text: bytes.toString('utf8', first, last), start: offset + first, end: offset + last, size, file };
  } finally {
    closeSync(descriptor);
  }
}
