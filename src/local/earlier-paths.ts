import { appendFileSync, existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** A folder keeps its inode and time of birth when it is moved within a disk. A clone or a copy cannot have them. */
function noteOf(home: string, root: string): string | undefined {
  const stats = statSync(root, { bigint: true, throwIfNoEntry: false });
  return stats?.birthtimeNs ? join(home, 'places', `${stats.ino}-${stats.birthtimeNs}`) : undefined;
}

/** Every path at which this user has started a run in this very folder. */
export function pathsOf(home: string, root: string): string[] {
  const note = noteOf(home, root);
  return note && existsSync(note) ? readFileSync(note, 'utf8').split('\0').filter(Boolean) : [];
}

export function rememberPath(home: string, root: string): void {
  const note = noteOf(home, root);
  if (!note || pathsOf(home, root).includes(root)) return;
  mkdirSync(dirname(note), { recursive: true, mode: 0o700 });
  appendFileSync(note, `${root}\0`);
}
