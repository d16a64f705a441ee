import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { historyFoldersOf } from '../store/store-place.ts';

const MARKS = ['.opencode/workflows', '.opencode/data', '.claude/workflows', '.git'];

/** The workspace that holds a folder. The home folder holds no others, since its `.opencode` serves them all. */
export function findRoot(start: string): string {
  for (let folder = start; folder !== homedir() && folder !== dirname(folder); folder = dirname(folder))
    if (MARKS.some((mark) => existsSync(join(folder, mark))) || existsSync(historyFoldersOf(folder)[0])) return folder;
  return start;
}
