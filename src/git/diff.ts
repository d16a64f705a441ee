import { entriesOf, git, type Place } from './git.ts';

export interface DiffStat {
  /** From the repository's top. A renamed file has its new name. */
  files: string[];
  insertions: number;
  deletions: number;
}

/** Plumbing, which the user's settings for colours, prefixes and diff programs do not reach. */
export const DIFF = ['-c', 'core.quotePath=false', 'diff-tree', '-r'];

function statIn(output: string): DiffStat {
  const stat: DiffStat = { files: [], insertions: 0, deletions: 0 };
  // A binary file has dashes for counts, and a rename has an empty name and then two more.
  for (const [, added, removed, file] of output.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0[^\0]+\0)?([^\0]+)\0/g)) {
    stat.files.push(file!);
    stat.insertions += Number(added) || 0;
    stat.deletions += Number(removed) || 0;
  }
  return stat;
}

export async function diffStat(place: Place, from: string, to: string, only: string[] = []): Promise<DiffStat> {
  return statIn(await git(place, [...DIFF, '-M', '--numstat', '-z', from, to, '--', ...only]));
}

/** Does the work of `writeDiff` and `diffStat` in one comparison. Git prints the counts, an empty entry, and the patch. */
export async function writeDiffWithStat(
  place: Place,
  from: string,
  to: string,
  write: (bytes: Buffer) => void,
): Promise<DiffStat> {
  let [counts, isPatch] = [Buffer.alloc(0), false];
  function divide(bytes: Buffer): void {
    if (isPatch) return write(bytes);
    counts = Buffer.concat([counts, bytes]);
    const end = counts.indexOf('\0\0');
    if (end < 0) return;
    write(counts.subarray(end + 2));
    [counts, isPatch] = [counts.subarray(0, end + 1), true];
  }
  await git(place, [...DIFF, '-M', '--numstat', '-z', '--patch', from, to, '--'], { write: divide });
  return statIn(counts.toString());
}

export async function writeDiff(
  place: Place,
  from: string,
  to: string,
  write: (bytes: Buffer) => void,
  only: string[] = [],
): Promise<void> {
  await git(place, [...DIFF, '-M', '--patch', from, to, '--', ...only], { write });
}

/** Every path that differs, with both names of a renamed file. */
export async function touchedFiles(place: Place, from: string, to: string): Promise<string[]> {
  return entriesOf(await git(place, [...DIFF, '--name-only', '-z', from, to]));
}
