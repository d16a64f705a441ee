import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { statsOf } from '../../system/paths.ts';

const LARGEST_DIGESTED = 4 * 1024 * 1024;

// Files come and go while they are looked at, so one that cannot be read counts as absent.

export function textOf(path: string): string {
  try {
    return statsOf(path)?.isFile() ? readFileSync(path, 'utf8') : '';
  } catch {
    return '';
  }
}

/** Differs after each write to a file. There is none for what is not a file. */
export function stampOf(path: string): string | undefined {
  const stats = statsOf(path);
  return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : undefined;
}

/** Stays the same when a file is written again as it was. A large or unreadable file has only its stamp. */
export function digestOf(path: string): string | undefined {
  try {
    const stats = statsOf(path);
    return stats?.isFile() && stats.size <= LARGEST_DIGESTED ? hash('sha1', readFileSync(path)) : stampOf(path);
  } catch {
    return stampOf(path);
  }
}
