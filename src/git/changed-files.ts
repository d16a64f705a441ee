import type { ChangedFile, FileVersion } from '../model/run/file-changes.ts';
import { DIFF } from './diff.ts';
import { git, type Place } from './git.ts';
import { fromWorkspace } from './repository.ts';

const SUBMODULE = '160000';
const LARGEST_SHOWN = 20 * 1024 * 1024;
const STATUSES: Record<string, ChangedFile['status']> = { A: 'added', D: 'deleted', R: 'renamed' };

/** The files that differ between two trees, named from `prefix`. With `only`, just those within those paths. */
export async function changedFiles(
  place: Place & { prefix: string },
  from: string,
  to: string,
  only: string[] = [],
): Promise<ChangedFile[]> {
  const fields = (await git(place, [...DIFF, '-M', '--raw', '--numstat', '-z', from, to, '--', ...only])).split('\0');
  const version = (mode: string, id: string, path: string): FileVersion | undefined =>
    /^0+$/.test(mode) ? undefined : { path: fromWorkspace(place, path), id, mode };
  const files: ChangedFile[] = [];
  let at = 0;
  while (fields[at]?.startsWith(':')) {
    const [oldMode, newMode, oldId, newId, letters] = fields[at++]!.slice(1).split(' ');
    const status = STATUSES[letters![0]!] ?? 'modified';
    const oldPath = fields[at++]!;
    const newPath = status === 'renamed' ? fields[at++]! : oldPath;
    const [before, after] = [version(oldMode!, oldId!, oldPath), version(newMode!, newId!, newPath)];
    files.push({ status, before, after, binary: false });
  }
  // The counts follow in the same order. A binary file has dashes, and a rename two more fields.
  for (const file of files) {
    file.binary = fields[at]!.startsWith('-');
    at += file.status === 'renamed' ? 3 : 1;
  }
  return files;
}

/** A version's text, or a line that describes what has none to show. */
export async function textOf(place: Place, { id, mode }: FileVersion, binary: boolean): Promise<string> {
  if (mode === SUBMODULE) return `Submodule at commit ${id}.\n`;
  const size = Number(await git(place, ['cat-file', '-s', '--end-of-options', id]));
  if (binary || size > LARGEST_SHOWN)
    return `${binary ? 'Binary file' : 'Too large to compare'}: ${size} bytes, content ${id.slice(0, 8)}.\n`;
  const pieces: Buffer[] = [];
  await git(place, ['cat-file', 'blob', '--end-of-options', id], { write: (more) => pieces.push(more) });
  return Buffer.concat(pieces).toString();
}
