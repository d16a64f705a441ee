import { restoreConfig, untouchedLoans } from '../../git/borrowed-config.ts';
import { entriesOf, git, type Place } from '../../git/git.ts';
import { headOf, type Repository } from '../../git/repository.ts';
import { hide } from '../../git/worktree-config.ts';
import { BatonError } from '../../model/errors.ts';
import { someOf } from '../../model/run/landing-words.ts';
import { saveRecord, type WorktreeRecord } from './records.ts';

/** Keeps all that a worktree has from the user's checkout out of the sight of `git status` and `git add -A`. */
export function hideBrought(repository: Repository, record: WorktreeRecord): Promise<void> {
  const { dir, copied = [], dependencies, loans } = record;
  const paths = [...copied, ...(dependencies?.folders ?? []), ...Object.keys(loans)];
  return hide(repository, { dir, env: repository.env }, paths);
}

/** Those of `files` that the worktree's own commits add or change. What it merged from another branch is not its own. */
async function committedAmong(tree: Place, { base, branch }: WorktreeRecord, files: string[]): Promise<string[]> {
  if (files.length === 0 || (await headOf(tree)) === base) return [];
  const others = [`--exclude=${branch}`, '--exclude=baton-*', '--branches', `--exclude=*/${branch}`, '--remotes'];
  const format = ['--format=', '--name-only', '-z', '--no-renames', '--no-show-signature', '--diff-filter=AM'];
  const touched = new Set(entriesOf(await git(tree, ['log', ...format, 'HEAD', '--not', base, ...others, '--'])));
  return files.filter((file) => touched.has(file));
}

/** Takes back the borrowed config. A file that was committed as it was lent is remembered until that commit is undone. */
export async function takeBackLoans(tree: Place, record: WorktreeRecord): Promise<void> {
  const earlier = Object.keys(record.committedLoans ?? {});
  const lent = { ...record.committedLoans, ...record.loans };
  const committed = await committedAmong(tree, record, [...earlier, ...untouchedLoans(tree, record.loans)]);
  await restoreConfig(tree, lent);
  if (committed.length + earlier.length > 0)
    saveRecord(record, { committedLoans: Object.fromEntries(committed.map((file) => [file, lent[file]!])) });
}

/** `git add --force` takes an ignored file. Work with such a commit goes no further until that is undone. */
export async function refuseBroughtInCommits(tree: Place, record: WorktreeRecord): Promise<void> {
  const files = await committedAmong(tree, record, [
    ...(record.copied ?? []),
    ...Object.keys(record.committedLoans ?? {}),
  ]);
  if (files.length === 0) return;
  throw new BatonError(
    'git-failed',
    `A commit on ${record.branch} has ${someOf(files)}, which came from your checkout and may be private. ` +
      `"git reset ${record.base.slice(0, 12)}" in ${record.dir} undoes the commits and keeps the work.`,
  );
}
