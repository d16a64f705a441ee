import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { BatonError } from '../model/errors.ts';
import { isInside, realPath, statsOf } from '../system/paths.ts';
import { askGit, git, type Place } from './git.ts';
import { headOf, isAncestor, tipOf, uncommitted, type Repository } from './repository.ts';
import { redirectSubmodules, type Submodules } from './submodules.ts';
import { configureWorktree } from './worktree-config.ts';

export type Worktree = {
  /** Its root folder. */
  dir: string;
  branch: string;
  /** The commit that its changes count from. */
  base: string;
  /** The branch was there before the worktree, so it outlives it. */
  keepsBranch?: boolean;
  submodules?: Submodules;
};

/** The folder of another worktree that has the branch checked out, whose files a commit from here would leave behind. */
export async function checkedOutElsewhere(repository: Place, { dir, branch }: Worktree): Promise<string | undefined> {
  const own = existsSync(dir) && realpathSync(dir);
  return (await git(repository, ['worktree', 'list', '--porcelain']))
    .split('\n\n')
    .map((entry) => entry.split('\n'))
    .filter((lines) => lines.includes(`branch refs/heads/${branch}`))
    .map(([first = '']) => first.slice('worktree '.length))
    .find((folder) => existsSync(folder) && realpathSync(folder) !== own);
}

/** Registers a worktree with no files yet, which is quick. Git fails if two of these, or a removal, overlap. */
export async function addWorktree(repository: Place, { dir, branch, base }: Worktree, isNew: boolean): Promise<void> {
  // Forced, because git still lists a worktree whose folder someone has deleted.
  const source = isNew ? ['--no-track', '-b', branch, dir, base] : [dir, branch];
  await git(repository, ['worktree', 'add', '--quiet', '--force', '--force', '--no-checkout', ...source]);
}

export async function checkOut(tree: Place, signal: AbortSignal): Promise<void> {
  await git(tree, ['reset', '--quiet', '--hard', '--no-recurse-submodules'], { signal });
}

/** Whether it has anything, committed or not, that `commit` lacks. */
export async function holdsMoreThan(repository: Place, { dir, branch }: Worktree, commit: string): Promise<boolean> {
  const tree = existsSync(dir) && { dir, env: repository.env };
  // Commits come first, since a status reads the whole tree.
  for (const tip of new Set([await tipOf(repository, branch), tree && (await headOf(tree))]))
    if (tip && tip !== commit && !(await isAncestor(repository, tip, commit))) return true;
  return tree && (await uncommitted(tree)).size > 0;
}

/** Not forced, so git keeps a worktree that is locked or holds a repository, and a branch that is checked out. */
export async function removeWorktree(repository: Place, { dir, branch, keepsBranch }: Worktree): Promise<boolean> {
  await askGit(repository, ['worktree', 'remove', dir]);
  if (existsSync(dir)) return false;
  if (!keepsBranch) await askGit(repository, ['branch', '--quiet', '-D', branch]);
  return true;
}

/** Where one of the two files that tie a worktree to its repository leads. */
const pathIn = (file: string): string | undefined =>
  statsOf(file)?.isFile() ? resolve(file, '..', readFileSync(file, 'utf8').replace(/^gitdir: |\s+$/g, '')) : undefined;

/** Whether the repository is no longer where the worktree looks for it. */
export function isDisconnected({ dir }: Pick<Worktree, 'dir'>): boolean {
  const gitDir = pathIn(join(dir, '.git'));
  return gitDir !== undefined && !existsSync(gitDir);
}

/** A copy of a repository has the original's runs too, but their worktrees still commit to the original. */
function refuseAnothers(commonDir: string, { dir }: Worktree): void {
  const gitDir = pathIn(join(dir, '.git'));
  if (!gitDir || isInside(realPath(commonDir), realPath(gitDir))) return;
  const owner = resolve(gitDir, '../..').replace(/[\\/]\.git$/, '');
  throw new BatonError(
    'no-worktree',
    `The worktree ${dir} belongs to the repository in ${owner}. Go on with the run there.`,
  );
}

/** Does what `git worktree repair` does after a repository has moved, but leaves the user's own worktrees alone. */
export async function reconnect(repository: Repository, worktree: Worktree): Promise<void> {
  const { commonDir, env } = repository;
  if (!isDisconnected(worktree)) return refuseAnothers(commonDir, worktree);
  const link = join(worktree.dir, '.git');
  const before = pathIn(link)!;
  const now = join(commonDir, 'worktrees', basename(before));
  const back = pathIn(join(now, 'gitdir'));
  if (!back || !existsSync(back) || realpathSync(back) !== realpathSync(link)) return;
  redirectSubmodules(worktree.dir, worktree.submodules ?? {}, resolve(before, '../../..'), dirname(commonDir));
  writeFileAtomic.sync(link, `gitdir: ${now}\n`);
  await configureWorktree(repository, { dir: worktree.dir, env });
}
