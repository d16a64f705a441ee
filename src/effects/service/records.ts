import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import type { Key } from '../../model/run/keys.ts';
import type { ServiceEndings } from '../../model/run/service.ts';
import { livenessOf, type ProcessIdentity } from '../../system/process-identity.ts';

/** What any process can find out about a service. Its keeper writes it, and ends the service when it is removed. */
export interface ServiceRecord {
  /** The try that started it. */
  key: Key;
  /** The signal that tells its run that it is gone. */
  alarm: Key;
  machine: string;
  keeper: ProcessIdentity;
  leader?: ProcessIdentity;
  /** Where the keeper takes the secrets that the run learns later. */
  inbox: string;
  /** How it died, masked. */
  error?: string;
}

/** Among the runs' own folders, so that it follows a move of the history. */
const servicesFolder = (dataDir: string): string => join(dataDir, 'runs', 'services');

/** One flat folder, so that a single read tells whether any run has a service. */
export function recordFile(dataDir: string, runId: string, key: Key): string {
  return join(servicesFolder(dataDir), `${runId}.${hash('sha1', key).slice(0, 16)}.json`);
}

export function readRecord(file: string): ServiceRecord | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as ServiceRecord;
  } catch {
    // It was stopped, or a power cut left the file empty.
    return undefined;
  }
}

export function writeRecord(file: string, record: ServiceRecord): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.draft`, JSON.stringify(record), { mode: 0o600 });
  renameSync(`${file}.draft`, file);
}

export function removeRecord(file: string): void {
  rmSync(file, { force: true });
}

export function listRecords(dataDir: string): { runId: string; file: string }[] {
  const folder = servicesFolder(dataDir);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return names.map((name) => ({ runId: name.split('.', 1)[0]!, file: join(folder, name) }));
}

/** Workers on several machines may share a store, and a process id means nothing on another. */
export const isHere = (record: ServiceRecord): boolean => record.machine === hostname();

/** Undefined while it serves. */
export function endingOf(record: ServiceRecord | undefined): ServiceEndings[Key] | undefined {
  if (record?.error !== undefined) return { status: 'died', error: record.error };
  return !record || (isHere(record) && livenessOf(record.keeper) === 'dead') ? { status: 'lost' } : undefined;
}
