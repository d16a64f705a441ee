import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { askGit, git, type Place } from './git.ts';

/** The folders that `.gitmodules` names. It is read without git, since every look at a worktree's state needs it. */
export function submodulePaths(dir: string): string[] {
  const file = join(dir, '.gitmodules');
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  return [...text.matchAll(/^\s*path\s*=\s*"?(.+?)"?\s*$/gim)].map(([, path]) => path!);
}

/** The submodules, at any depth, that are not checked out and yet have files in their folders. Git shows none of those. */
export function writtenIntoAbsentSubmodules(dir: string): string[] {
  return submodulePaths(dir).flatMap((path) => {
    const folder = join(dir, path);
    if (path.split('/').includes('..') || path === '.' || !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
      return [];
    if (!existsSync(join(folder, '.git'))) return readdirSync(folder).length > 0 ? [path] : [];
    return writtenIntoAbsentSubmodules(folder).map((inner) => `${path}/${inner}`);
  });
}

/** Whether a submodule is at a commit that only this copy of it has, so that a link to it would lead nowhere. */
export async function isAtPrivateCommit({ dir, env }: Place, path: string): Promise<boolean> {
  if (!existsSync(join(dir, path, '.git'))) return false;
  const unpublished = ['rev-list', '--max-count=1', 'HEAD', '--not', '--remotes'];
  return Boolean(await askGit({ dir: join(dir, path), env }, unpublished));
}

/**
 * Has the next `git add --all` take the files of repositories in `folders`, where it would take an empty link to each.
 * Git enters any folder in which the index has a file, and then drops that file as deleted.
 */
export async function openToAdd(tree: Place, folders: string[], anyObject: string): Promise<void> {
  const entries = folders.map((folder) => `100644 ${anyObject}\t${folder}/.baton-placeholder\0`);
  await git(tree, ['update-index', '--add', '--replace', '-z', '--index-info'], { input: entries.join('') });
}

/** A repository with no file to take and no commit holds no work, but would count as uncommitted for ever. */
export async function removeIfBlank({ dir, env }: Place, folder: string): Promise<void> {
  if ((await askGit({ dir: join(dir, folder), env }, ['rev-list', '--max-count=1', '--all'])) === '')
    rmSync(join(dir, folder, '.git'), { recursive: true });
}
