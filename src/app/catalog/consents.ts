import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parseJson } from '../../model/json.ts';
import { realPath } from '../../system/paths.ts';
import type { Source } from './source-files.ts';

const hash = (text: string): string => createHash('sha256').update(text).digest('hex');

/** A window may have opened the folder through a link that an agent's process does not know of. */
const placeOf = (file: string): string => join(realPath(dirname(file)), basename(file));

/** The hashes of files, by their places. */
type Hashes = Record<string, string>;

const hashesOf = (sources: readonly Source[]): Hashes =>
  Object.fromEntries(
    sources.flatMap(({ file, text }) => (typeof text === 'string' ? [[placeOf(file), hash(text)]] : [])),
  );

const hashesIn = (record: string): Hashes => (parseJson(readFileSync(record, 'utf8')) ?? {}) as Hashes;

function write(record: string, text: string): void {
  mkdirSync(dirname(record), { recursive: true, mode: 0o700 });
  writeFileSync(record, text);
}

/**
 * The files that this user has allowed to act by themselves, each as it was then. Every consent is a file of its own,
 * so that windows need no lock, and one that is cut short only counts as not given. What a file may call is a record
 * apart, since being called must not arm a file's own triggers.
 */
export interface Consents {
  has(file: string, text: string): boolean;
  give(file: string, text: string): void;
  withdraw(file: string): void;
  /** Undefined where nothing was recorded for the caller. */
  mayCall(caller: string): ((called: Source) => boolean) | undefined;
  /** Adds to the record and never replaces it, since a file in the home folder calls files of several workspaces. */
  letCall(caller: string, called: readonly Source[]): void;
  /** The files that it has come to name are allowed wherever it is. Returns whether anything covered `before`. */
  passOn(file: string, before: string, after: string, named: () => Promise<Source[]>): Promise<boolean>;
}

export function consentsIn(home: string): Consents {
  const callsFolder = join(home, 'consents', 'calls');
  const recordOf = (file: string): string => join(home, 'consents', hash(placeOf(file)));
  const callsOf = (file: string): string => join(callsFolder, hash(placeOf(file)));
  const has: Consents['has'] = (file, text) =>
    existsSync(recordOf(file)) && readFileSync(recordOf(file), 'utf8') === `${hash(text)} ${placeOf(file)}`;
  const give: Consents['give'] = (file, text) => write(recordOf(file), `${hash(text)} ${placeOf(file)}`);
  return {
    has,
    give,
    withdraw: (file) => rmSync(recordOf(file), { force: true }),
    mayCall(caller) {
      if (!existsSync(callsOf(caller))) return undefined;
      const hashes = hashesIn(callsOf(caller));
      return ({ file, text }) => typeof text === 'string' && (hashes[placeOf(file)] === hash(text) || has(file, text));
    },
    letCall(caller, called) {
      const record = callsOf(caller);
      if (called.length === 0 && existsSync(record)) return;
      write(record, JSON.stringify({ ...(existsSync(record) && hashesIn(record)), ...hashesOf(called) }));
    },
    async passOn(file, before, after, named) {
      const [place, old, own] = [placeOf(file), hash(before), has(file, before)];
      if (own) give(file, after);
      const all = existsSync(callsFolder) ? readdirSync(callsFolder).map((name) => join(callsFolder, name)) : [];
      const records = all.filter((record) => (own && record === callsOf(file)) || hashesIn(record)[place] === old);
      const amend = (change: (hashes: Hashes) => Hashes): void =>
        records.forEach((record) => write(record, JSON.stringify(change(hashesIn(record)))));
      // Before any wait, so that the next save finds this one.
      amend((hashes) => ({ ...hashes, [place]: hash(after) }));
      const added = records.length > 0 ? await named() : [];
      if (added.length > 0) amend((hashes) => ({ ...hashesOf(added), ...hashes }));
      return own || records.length > 0;
    },
  };
}
