import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, relative, sep } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { changedFiles } from '../git/changed-files.ts';
import { diffStat, writeDiff } from '../git/diff.ts';
import { askGit } from '../git/git.ts';
import { fromWorkspace } from '../git/repository.ts';
import { openStudio, preserve, snapshot, type Studio } from '../git/snapshots.ts';
import { BatonError } from '../model/errors.ts';
import type { Key } from '../model/run/keys.ts';
import { isInside } from '../system/paths.ts';
import type { EffectHandler, EffectHost } from './context.ts';
import { runFolder } from './run-files.ts';

/** It lies in the run's folder, so the repository gains nothing, and it goes when the run does. */
export const storeOf = (host: EffectHost, runId: string): string => join(runFolder(host.dataDir, runId), 'snapshots');

const hashOf = (text: string): string => createHash('sha1').update(text).digest('hex');
const treeFileOf = (host: EffectHost, runId: string, name: Key): string =>
  join(storeOf(host, runId), `${hashOf(name)}.tree`);

export function baselineOf(host: EffectHost, runId: string, name: Key): string | undefined {
  const file = treeFileOf(host, runId, name);
  return existsSync(file) ? /^[\da-f]+$/.exec(readFileSync(file, 'utf8'))?.[0] : undefined;
}

export async function workspaceStudio(host: EffectHost, runId: string): Promise<Studio> {
  const studio = await openStudio({ dir: host.root, env: host.env }, storeOf(host, runId));
  if (studio.prefix && (await askGit(studio, ['check-ignore', '.'])) !== undefined)
    throw new BatonError('no-repository', `Git ignores ${host.root}, so Baton cannot tell what a run changes there.`);
  return studio;
}

/** Baton's own files are left out, also where the database was put among the user's. */
export function snapshotWorkspace(
  host: EffectHost,
  studio: Studio,
  options: { since?: string; signal?: AbortSignal },
): Promise<string> {
  const database = host.dataDir.replace(/\.data$/, '');
  const leaveOut = [
    host.dataDir,
    host.home,
    join(host.root, '.opencode', 'loops'),
    ...['', '-wal', '-shm'].map((ending) => database + ending),
  ]
    .filter((path) => path !== host.root && isInside(host.root, path))
    .map((path) => relative(host.root, path).split(sep).join('/'));
  return snapshot(studio, { leaveOut, ...options });
}

export const baseline: EffectHandler<'baseline'> = {
  async run({ name, inheritFrom }, { host, runId, signal }) {
    const taken = baselineOf(host, runId, name);
    if (taken) return { tree: taken };
    const studio = await workspaceStudio(host, runId);
    let tree = inheritFrom && baselineOf(host, inheritFrom, name);
    if (tree) await cp(join(storeOf(host, inheritFrom!), 'pack'), join(studio.store, 'pack'), { recursive: true });
    else await preserve(studio, (tree = await snapshotWorkspace(host, studio, { signal })), signal);
    writeFileAtomic.sync(treeFileOf(host, runId, name), tree);
    return { tree };
  },
};

export const changes: EffectHandler<'changes'> = {
  async run({ since }, context) {
    const { host, runId, signal } = context;
    const studio = await workspaceStudio(host, runId);
    const from = baselineOf(host, runId, since);
    if (!from) throw new BatonError('no-baseline', 'The state of the files was not recorded at the start.');
    const to = await snapshotWorkspace(host, studio, { since: from, signal });
    const diff = context.capture();
    const [stat, versions] = await Promise.all([
      diffStat(studio, from, to, ['.']),
      changedFiles(studio, from, to, ['.']),
      writeDiff(studio, from, to, (text) => diff.write(text), ['.']),
    ]);
    const files = stat.files.map((file) => fromWorkspace(studio, file));
    return { ...stat, files, changed: files.length > 0, diff: diff.end(), digest: hashOf(JSON.stringify(versions)) };
  },
};
