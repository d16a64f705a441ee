import { hash } from 'node:crypto';
import { chmodSync, lstatSync, mkdirSync, renameSync, rmdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { LeftFile } from '../../model/run/checkpoints.ts';
import type { Place } from '../git.ts';
import type { TakingBack } from './take-back.ts';
import { bytesOf, EXECUTABLE, LINK, stampOf, statIn, type Change } from './versions.ts';

/** Where git alone knew the file, it knew only whether it may be run. */
function bitsFor({ before, after }: Change): number | undefined {
  const bits = before?.bits;
  if (after!.bits !== undefined || bits === undefined || before!.mode === after!.mode) return after!.bits ?? bits;
  return after!.mode === EXECUTABLE ? bits | ((bits & 0o444) >> 2) : bits & ~0o111;
}

/** No link is followed, so nothing is written outside the work tree. */
function makeFolders(top: string, path: string): void {
  let folder = top;
  for (const name of path.split('/').slice(0, -1)) {
    const stats = lstatSync((folder = join(folder, name)), { throwIfNoEntry: false });
    if (!stats) mkdirSync(folder);
    else if (!stats.isDirectory()) throw new Error(`${folder} is no folder.`);
  }
}

function removeEmptyFolders(file: string, within: string): void {
  try {
    for (let folder = dirname(file); folder.length > within.length; folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // It holds something else.
  }
}

/** It has the same name each time, so one that a kill has left is cleared by the next try. */
const draftOf = (top: string, path: string): string =>
  join(top, dirname(path), `.baton-${hash('sha1', path).slice(0, 12)}.tmp`);

/**
 * Carries out a plan. Each file is replaced in one move, and only if nobody has written it since the plan was made.
 * Gives those that it had to leave. The folder `within` stays, however empty.
 */
export async function writeBack(store: Place, top: string, within: string, plan: TakingBack): Promise<LeftFile[]> {
  const left: LeftFile[] = [];
  // Deletions come first, since a file may be to take the place of a folder, or a folder of a file.
  for (const change of plan.changes.toSorted((one, other) => Number(!!one.after) - Number(!!other.after))) {
    const { path, before, after } = change;
    const [file, draft] = [join(top, path), draftOf(top, path)];
    const bytes = after && (await bytesOf(store, after.id));
    try {
      const stats = statIn(top, path);
      if (before ? stampOf(stats) !== plan.stamps.get(path) : stats && !stats.isDirectory())
        left.push({ path, reason: 'edited' });
      else if (bytes) {
        makeFolders(top, path);
        if (stats?.isDirectory()) rmdirSync(file);
        const bits = after.mode === LINK ? undefined : bitsFor(change);
        if (after.mode === LINK) symlinkSync(bytes, draft);
        else writeFileSync(draft, bytes, { flag: 'wx', mode: bits ?? (after.mode === EXECUTABLE ? 0o777 : 0o666) });
        if (bits !== undefined) chmodSync(draft, bits);
        renameSync(draft, file);
      } else {
        rmSync(file);
        removeEmptyFolders(file, within);
      }
    } catch {
      left.push({ path, reason: 'blocked' });
      removeDraft(top, path);
    }
  }
  return left;
}

export function removeDraft(top: string, path: string): void {
  const draft = draftOf(top, path);
  if (statIn(top, draft.slice(top.length))) rmSync(draft, { force: true });
}
