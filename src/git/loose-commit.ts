import { randomUUID } from 'node:crypto';
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { git, tryGit, type Place } from './git.ts';
import { beyondSparse, gitDirOf, withIdentity } from './repository.ts';

/** The id of a tree with a work tree's files as they are, but for ignored ones. Its index stays as it is. */
export async function treeOfFiles(tree: Place): Promise<string> {
  const scratch = { ...tree, index: join(await gitDirOf(tree), `baton-index-${randomUUID()}`) };
  try {
    const sparse = await beyondSparse(tree);
    // Only the index knows which files a sparse checkout leaves out.
    if (sparse.length > 0) cpSync(join(scratch.index, '..', 'index'), scratch.index, { preserveTimestamps: true });
    else await git(scratch, ['read-tree', '--no-recurse-submodules', 'HEAD']);
    // An inner repository with no commit cannot be added, and must not keep the rest out.
    await tryGit(scratch, ['add', '--all', '--ignore-errors', ...sparse]);
    return await git(scratch, ['write-tree']);
  } finally {
    rmSync(scratch.index, { force: true });
  }
}

/** A commit that no branch has, made with no hook and no signature. */
export async function looseCommit(place: Place, tree: string, parents: string[], message: string): Promise<string> {
  const named = [...new Set(parents)].flatMap((parent) => ['-p', parent]);
  return git(await withIdentity(place), ['commit-tree', '--no-gpg-sign', ...named, '-m', message, tree]);
}
