import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Head } from '../model/run/summary.ts';
import type { Place } from './git.ts';
import { readHeadRef, readRef } from './ref-files.ts';

const BRANCHES = /^refs\/heads\//;

function topOf(dir: string): string | undefined {
  if (existsSync(join(dir, '.git'))) return dir;
  return dirname(dir) === dir ? undefined : topOf(dirname(dir));
}

/** What is checked out around a folder. Every run asks, so git is started only where its files do not say. */
export async function checkedOut({ dir, env }: Place): Promise<Head | undefined> {
  const top = topOf(dir);
  if (top === undefined) return undefined;
  const place = { dir: top, env };
  const ask = async (...args: string[]): Promise<string | undefined> =>
    (await import('./git.ts')).askGit(place, args).catch(() => undefined);
  let [ref, commit] = [readHeadRef(place), readRef(place, 'HEAD')];
  if (ref === undefined) ref = await ask('symbolic-ref', '--quiet', 'HEAD');
  if (commit === undefined) commit = await ask('rev-parse', '--quiet', '--verify', 'HEAD');
  return (ref ?? commit) ? { branch: ref?.replace(BRANCHES, ''), commit: commit ?? undefined } : undefined;
}
