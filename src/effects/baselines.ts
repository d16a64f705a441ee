import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { changedFiles } from '../git/changed-files.ts';
import { diffStat, writeDiff } from '../git/diff.ts';
import { askGit } from '../git/git.ts';
import { fromWorkspace } from '../git/repository.ts';
import { openSnapshotStore, preserve, snapshot, type SnapshotStore } from '../git/snapshots.ts';
import { BatonError } from '../model/errors.ts';
import type { Key } from '../model/run/keys.ts';
import { isInside } from '../system/paths.ts';
import { captureBytes } from './capture-bytes.ts';
import type { EffectHandler, EffectHost } from './context.ts';
import { runFolder } from './run-files.ts';

/** It lies in the run's folder, so the repository gains nothing, and it goes when the run does. */
export const snapshotFolderOf = (host: EffectHost, runId: string): string =>
  join(runFolder(host.dataDir, runId), 'snapshots');

const hashOf = (text: string): string => createHash('sha1').update(text).digest('hex');
const treeFileOf = (host: EffectHost, runId: string, name: Key): string =>
  join(snapshotFolderOf(host, runId), `${hashOf(name)}.tree`);

export function baselineOf(host: EffectHost, runId: string, name: Key): string | undefined {
  const file = treeFileOf(host, runId, name);
  return existsSync(file) ? /^[\da-f]+$/.exec(readFileSync(file, 'utf8'))?.[0] : undefined;
}

export async function workspaceSnapshotStore(host: EffectHost, runId: string, dir = host.root): Promise<SnapshotStore> {
  const store = await openSnapshotStore({ dir, env: host.env }, snapshotFolderOf(host, runId));
  if (store.prefix && (await askGit(store, ['check-ignore', '.'])) !== undefined)
    throw new BatonError('no-repository', `Git ignores ${dir}, so Baton cannot tell what a run changes there.`);
  return store;
}

/** Baton's own files are left out, also where the database was put among the user's. */
export function ownPaths(host: EffectHost): string[] {
  const database = host.dataDir.replace(/\.data$/, '');
  return [
    host.dataDir,
    host.home,
    join(host.root, '.opencode', 'loops'),
    ...['', '-wal', '-shm'].map((ending) => database + ending),
  ]
    .filter((path) => path !== host.root && isInside(host.root, path))
    .map((path) => relative(host.root, path).split(sep).join('/'));
}

export function snapshotWorkspace(
  host: EffectHost,
  store: SnapshotStore,
  options: { since?: string; signal?: AbortSignal },
): Promise<string> {
  return snapshot(store, { leaveOut: ownPaths(host), ...options });
}

export const baseline: EffectHandler<'baseline'> = {
  async run({ name, inheritFrom }, { host, runId, workspace, signal }) {
    const taken = baselineOf(host, runId, name);
    if (taken) return { tree: taken };
    const store = await workspaceSnapshotStore(host, runId, workspace);
    let tree = inheritFrom && baselineOf(host, inheritFrom, name);
    if (tree)
      await cp(join(snapshotFolderOf(host, inheritFrom!), 'pack'), join(store.objectDir, 'pack'), { recursive: true });
    else await preserve(store, (tree = await snapshotWorkspace(host, store, { signal })), signal);
    writeFileAtomic.sync(treeFileOf(host, runId, name), tree);
    return { tree };
  },
};

export const changes: EffectHandler<'changes'> = {
  async run({ since }, context) {
    const { host, runId, workspace, signal } = context;
    const store = await workspaceSnapshotStore(host, runId, workspace);
    const from = baselineOf(host, runId, since);
    if (!from) throw new BatonError('no-baseline', 'The state of the files was not recorded at the start.');
    const to = await snapshotWorkspace(host, store, { since: from, signal });
    const diff = captureBytes(context);
    const [stat, versions] = await Promise.all([
      diffStat(store, from, to, ['.']),
      changedFiles(store, from, to, ['.']),
      writeDiff(store, from, to, diff.write, ['.']),
    ]);
    const files = stat.files.map((file) => fromWorkspace(store, file));
    const digest = hashOf(JSON.stringify(versions));
    return { ...stat, files, changed: files.length > 0, diff: diff.end().text, digest };
  },
};
