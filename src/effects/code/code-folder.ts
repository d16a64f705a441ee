import { homedir } from 'node:os';
import { join, relative, sep } from 'node:path';
import { askGit, type Place } from '../../git/git.ts';
import { isInside, realPath, topOf } from '../../system/paths.ts';
import { ownPaths } from '../baselines.ts';
import type { EffectHost } from '../context.ts';
import { followMove } from '../worktree/follow-move.ts';

/** The files that steps in a folder may depend on: its whole repository, or outside git the folder itself. */
export interface CodeFolder extends Place {
  inGit: boolean;
  /** False for Baton's own files. It takes a path from `dir`. */
  counts(path: string): boolean;
  /** A path from `dir` as the user knows it, from the workspace. */
  nameOf(path: string): string;
  pathOf(name: string): string;
}

export const pathFrom = (folder: string, file: string): string => relative(folder, file).split(sep).join('/');

/** `workspace` is the user's folder, or its counterpart in a run's worktree. */
export async function codeFolderOf(host: EffectHost, workspace: string): Promise<CodeFolder> {
  const { env } = host;
  const real = realPath(workspace);
  const top = topOf(real);
  if (top && workspace !== host.root) await followMove(host, top);
  // A repository of dotfiles holds all that the user has, and one that ignores the workspace knows nothing of it.
  const isBeside = async (): Promise<boolean> =>
    top === realPath(env.HOME ?? homedir()) || (await askGit({ dir: real, env }, ['check-ignore', '.'])) !== undefined;
  const inGit = top !== undefined && (top === real || !(await isBeside()));
  const dir = inGit ? top : real;
  const own = [
    ...ownPaths(host).map((path) => join(real, path)),
    ...[host.home, host.worktrees ?? []].flat().map((path) => realPath(path)),
  ]
    .filter((path) => !isInside(path, real) && isInside(dir, path))
    .map((path) => `${pathFrom(dir, path)}/`);
  return {
    dir,
    env,
    inGit,
    counts: (path) => !own.some((prefix) => `${path}/`.startsWith(prefix)),
    nameOf: (path) => (dir === real ? path : pathFrom(real, join(dir, path))),
    pathOf: (name) => (dir === real ? name : pathFrom(dir, join(real, name))),
  };
}
