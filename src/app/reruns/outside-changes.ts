import { changeTimesAfter, headTimesOf, switchTimesOf } from '../../effects/code/change-times.ts';
import type { CodeFolder } from '../../effects/code/code-folder.ts';
import type { CodeRecord } from '../../effects/code/records.ts';
import { filesBetween, versionsIn, versionTest, type CodeState } from '../../git/code-state.ts';
import { askGit, entriesOf } from '../../git/git.ts';
import type { Change } from '../../model/run/doubts.ts';
import { COARSE_CLOCK_MS, type OwnWrites, type Span } from './timeline.ts';

/** A change that bears on the steps that began before `at`. With `was`, it is void once that version is back. */
export type DatedChange = Change & { at: number; was?: string };

export interface FolderHistory {
  folder: CodeFolder;
  startedAt: number;
  own: OwnWrites;
  records: CodeRecord[];
  /** Undefined where it cannot be read. */
  now: CodeState | undefined;
}

const DETACHED = 'detached HEAD';
const short = (commit = 'none'): string => commit.slice(0, 7);

/** The version that a change's subject has in a state. */
function versionFinder(folder: CodeFolder, state: CodeState): (change: Change) => string | undefined {
  const versionOf = versionsIn(state);
  return ({ kind, name }) => {
    if (kind === 'file') return versionOf(folder.pathOf(name));
    return kind === 'commit' ? (state.commit ?? '') : kind === 'branch' ? (state.branch ?? DETACHED) : undefined;
  };
}

/** Tells whether a change has been undone. */
export function undoneTest(folder: CodeFolder, now: CodeState): (change: Omit<DatedChange, 'at'>) => Promise<boolean> {
  const [versionOf, hasVersion] = [versionFinder(folder, now), versionTest(folder, now)];
  return async (change) =>
    change.was !== undefined &&
    (change.kind === 'file' ? hasVersion(folder.pathOf(change.name), change.was) : change.was === versionOf(change));
}

async function changesBetween(folder: CodeFolder, from: CodeState, to: CodeState): Promise<Change[]> {
  const files = await filesBetween(folder, from, to);
  const changes: Change[] = files.map((path) => ({ kind: 'file', name: folder.nameOf(path) }));
  if (from.commit !== to.commit) changes.push({ kind: 'commit', name: `${short(from.commit)} → ${short(to.commit)}` });
  if (from.branch !== to.branch)
    changes.push({ kind: 'branch', name: `${from.branch ?? DETACHED} → ${to.branch ?? DETACHED}` });
  return changes;
}

/** The times in which the run was at rest, and whose two ends are both on record. */
function restsOf({ records, own, now }: FolderHistory): (Span & { before: CodeState; after: CodeState })[] {
  return records.flatMap((before, index) => {
    const next = records[index + 1];
    const [span, after] = [{ from: before.at, to: next?.at ?? Infinity }, next ?? now];
    const rests = next ? before.moment === 'waits' && next.moment === 'resumes' : before.moment === 'ends';
    return rests && after && !own.beginWithin(span) ? { ...span, before, after } : [];
  });
}

/**
 * What has changed in a folder since a run started, less the run's own writes. Between two records, contents are
 * compared. At any other time a change is known only by when it was made, and so counts even if it was undone.
 */
export async function outsideChanges(history: FolderHistory): Promise<DatedChange[]> {
  const { folder, startedAt, own, records, now } = history;
  const rests = restsOf(history);
  const isUnexplained = (at: number): boolean =>
    at > startedAt + 1 && !own.covers(at) && !rests.some(({ from, to }) => at >= from && at < to);
  const recorded = records.flatMap(({ dirty }) => dirty.map(([path, , at]) => ({ path, at })));
  const all = [...(await changeTimesAfter(folder, startedAt)), ...recorded];
  // An edit just after a command's end may bear a time before it, so only a record is trusted for those last moments.
  const disputed = folder.inGit
    ? [...recorded, ...all.filter(({ at }) => own.mayBeOthers(at + COARSE_CLOCK_MS))].filter(({ at }) =>
        own.mayBeOthers(at),
      )
    : [];
  const tracked = new Set(disputed.length > 0 ? entriesOf((await askGit(folder, ['ls-files', '-z'])) ?? '') : []);
  const timed = [...all.filter(({ at }) => isUnexplained(at)), ...disputed.filter(({ path }) => tracked.has(path))];
  const changes = timed.map(({ path, at }): DatedChange => {
    const kind = path === '' || path.endsWith('/') ? 'folder' : 'file';
    return { kind, name: folder.nameOf(path.replace(/\/$/, '')), at };
  });
  if (folder.inGit)
    for (const at of (await headTimesOf(folder, now?.branch)).filter(isUnexplained))
      changes.push({ kind: 'commit', name: '', at });
  // Commands commit often and seldom switch branches, so a switch under one is taken to be the user's.
  for (const at of folder.inGit ? await switchTimesOf(folder) : [])
    if (at > startedAt + 1 && own.covers(at) && !own.mayUseGitAt(at)) changes.push({ kind: 'branch', name: '', at });
  for (const { before, after, to: at } of rests) {
    const versionOf = versionFinder(folder, before);
    for (const change of await changesBetween(folder, before, after))
      changes.push({ ...change, at, was: versionOf(change) });
  }
  return changes;
}
