import { readFileSync } from 'node:fs';
import { statsOf } from '../../system/paths.ts';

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
