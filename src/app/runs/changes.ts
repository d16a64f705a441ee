import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { baselineOf, snapshotWorkspace, snapshotFolderOf, workspaceSnapshotStore } from '../../effects/baselines.ts';
import type { EffectHost } from '../../effects/context.ts';
import type { Masker } from '../../effects/masker.ts';
import { folderOf, readRecord, recordsOfRun, type WorktreeRecord } from '../../effects/worktree/records.ts';
import { changedFiles, textOf } from '../../git/changed-files.ts';
import { writeDiff } from '../../git/diff.ts';
import { tipOf } from '../../git/repository.ts';
import { LARGEST_FILE, openSnapshotStore, snapshot, type SnapshotStore } from '../../git/snapshots.ts';
import type { Worktree } from '../../git/worktrees.ts';
import { notIgnored } from '../../git/untracked.ts';
import { BatonError, messageOf } from '../../model/errors.ts';
import type { ChangedFile, ChangeSet, FileVersion, RunChanges } from '../../model/run/file-changes.ts';
import type { RunState } from '../../model/run/fold-run.ts';
import { BASELINE_KEY, worktreeKey } from '../../model/run/keys.ts';
import type { RunSummary } from '../../model/run/summary.ts';
import { issuedTokensIn } from '../../model/secrets/variables.ts';
import { storeOf, type RecordedRun } from '../checkpoints/recorded-run.ts';

const snapshotStoreAt = (host: EffectHost, runId: string, dir = host.root): Promise<SnapshotStore> =>
  openSnapshotStore({ dir, env: host.env }, snapshotFolderOf(host, runId));

export async function compare(
  store: SnapshotStore,
  from: string,
  to: string,
  only: string[],
  diff: boolean,
): Promise<ChangeSet> {
  const files = await changedFiles(store, from, to, only);
  if (!diff) return { files };
  const pieces: Buffer[] = [];
  await writeDiff(store, from, to, (more) => pieces.push(more), only);
  return { files, diff: Buffer.concat(pieces).toString() };
}

function onDisk(root: string, { after, binary }: ChangedFile): string | undefined {
  const file = after && !binary ? join(root, after.path) : undefined;
  const stats = file ? lstatSync(file, { throwIfNoEntry: false }) : undefined;
  return stats?.isFile() && stats.size <= LARGEST_FILE ? file : undefined;
}

async function inWorkspace(host: EffectHost, { runId, reviewable }: RunSummary, diff: boolean): Promise<ChangeSet> {
  const store = await workspaceSnapshotStore(host, runId);
  const from = baselineOf(host, runId, BASELINE_KEY);
  if (!from) {
    const why = reviewable
      ? 'The run has not begun, or git failed or took over a minute.'
      : 'That is done only for workflows that can both change files and reach an approval.';
    throw new BatonError('no-baseline', `The workspace's files were not recorded when this run began. ${why}`);
  }
  const set = await compare(store, from, await snapshotWorkspace(host, store, { since: from }), ['.'], diff);
  return { ...set, files: set.files.map((file) => ({ ...file, onDisk: onDisk(host.root, file) })) };
}

/** A step that was reused, or that continued a session, names a worktree of another run. */
export function worktreesOf(host: EffectHost, runId: string, { steps }: RunState): WorktreeRecord[] {
  const named = [...steps.values()].flatMap(({ output }) => {
    const dir = typeof output?.branch === 'string' && folderOf(host, output.branch);
    return (dir && readRecord(dir)) || [];
  });
  const byBranch = new Map([...recordsOfRun(host, runId), ...named].map((record) => [record.branch, record]));
  const open = [...byBranch.values()].filter(({ state }) => state === 'open');
  // An iterator's branches are numbered.
  return open.sort((one, other) => one.branch.localeCompare(other.branch, 'en', { numeric: true }));
}

/** All of it counts, also outside the workspace's folder, since a merge would land all of it. */
async function inWorktree(
  host: EffectHost,
  runId: string,
  { dir, branch, base }: Worktree,
  diff: boolean,
): Promise<ChangeSet> {
  const store = await snapshotStoreAt(host, runId);
  const leaveOut = existsSync(dir) ? await notIgnored({ dir, env: host.env }, readRecord(dir)?.copied ?? []) : [];
  const to = existsSync(dir)
    ? await snapshot(await snapshotStoreAt(host, runId, dir), { leaveOut })
    : await tipOf(store, branch);
  return { branch, ...(await compare(store, base, to ?? base, [':/'], diff)) };
}

export async function runChanges(
  host: EffectHost,
  run: RunSummary,
  state: RunState,
  diff: boolean,
): Promise<RunChanges> {
  const { runId, workflowId } = run;
  const sets: ChangeSet[] = [];
  const own = run.worktree && { ...run.worktree, dir: run.worktree.top };
  const others = worktreesOf(host, runId, state).filter(({ dir }) => dir !== own?.dir);
  for (const worktree of own && !own.removed ? [own, ...others] : others)
    sets.push(await inWorktree(host, runId, worktree, diff));
  let warning: string | undefined;
  try {
    // What changed in the workspace meanwhile is the user's own.
    if (!state.steps.has(worktreeKey('open'))) sets.unshift(await inWorkspace(host, run, diff));
  } catch (error) {
    if (sets.every(({ files }) => files.length === 0)) throw error;
    warning = `Only worktrees are shown. ${messageOf(error)}`;
  }
  return { runId, workflowId, sets: sets.filter(({ files }) => files.length > 0), warning };
}

/** No step need have printed what a file holds, so its text is searched for credentials too. */
export function maskFileText(text: string, masker: Masker): string {
  masker.discover(text);
  masker.add(issuedTokensIn(text));
  return masker.text(text);
}

/** A file that holds a secret loses its `onDisk`, so that an editor shows the masked copy and not the file. */
export function withoutSecrets(changes: RunChanges, masker: Masker): RunChanges {
  const isClean = (text: string): boolean => maskFileText(text, masker) === text;
  const sets = changes.sets.map((set) => ({
    ...set,
    ...(set.diff !== undefined && { diff: maskFileText(set.diff, masker) }),
    files: set.files.map((file) =>
      file.onDisk && !isClean(readFileSync(file.onDisk, 'utf8')) ? { ...file, onDisk: undefined } : file,
    ),
  }));
  if (sets.every(({ diff }, index) => diff === changes.sets[index]!.diff)) return { ...changes, sets };
  const warning = 'Secrets in this diff are masked, so do not apply it as a patch.';
  return { ...changes, sets, warning: changes.warning ? `${changes.warning} ${warning}` : warning };
}

export async function versionText(run: RecordedRun, version: FileVersion, binary: boolean): Promise<string> {
  return textOf(await storeOf(run), version, binary);
}
