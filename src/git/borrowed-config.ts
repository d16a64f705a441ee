import { createHash } from 'node:crypto';
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { touchedFiles } from './diff.ts';
import { entriesOf, git, type Place } from './git.ts';
import { uncommitted, type Repository } from './repository.ts';
import { foldersDownTo } from './untracked.ts';

/** The OpenCode files that a worktree has from the workspace and not from its commit, each with its fingerprint. */
export type BorrowedConfig = Record<string, string>;

const SETTINGS = /(^|\/)opencode\.jsonc?$/;
const LINK = 'link';
const IGNORE = '.gitignore';
const FIRST_LINE = '# Lent by Baton, which takes these lines out again';
const LAST_LINE = '# End of what Baton lent';

const inputOf = (files: string[]): { input: string } => ({ input: files.map((file) => `${file}\0`).join('') });

function fingerprint(dir: string, file: string): string | undefined {
  const stats = lstatSync(join(dir, file), { throwIfNoEntry: false });
  if (!stats?.isFile()) return stats && LINK;
  const text = readFileSync(join(dir, file), 'latin1');
  // OpenCode adds `$schema` to the settings that it reads, which is no work of the agent's.
  const own = SETTINGS.test(file) ? text.replace(/"\$schema"\s*:\s*"[^"]*"\s*,?|\s/g, '') : text;
  return createHash('sha1').update(own).digest('hex');
}

/** What OpenCode reads in the workspace and the folders above it, whether git ignores it or not. */
async function configuration(repository: Repository): Promise<string[]> {
  const paths = foldersDownTo(repository).flatMap((folder) => [
    ...['opencode.json', 'opencode.jsonc', 'AGENTS.md', '.opencode'].map((name) => `:(literal)${folder}${name}`),
    ...['data', 'loops', 'workflows', 'node_modules'].map((name) => `:(literal,exclude)${folder}.opencode/${name}`),
  ]);
  const listed = entriesOf(await git(repository, ['ls-files', '-z', '--cached', '--others', '--', ...paths]));
  return [...new Set(listed.map((file) => file.replace(/\/$/, '')))];
}

/** The files in which the workspace differs from the worktree, less those that an agent has changed there since `base`. */
export async function configToBorrow(repository: Repository, tree: Place, base: string): Promise<BorrowedConfig> {
  const borrowed: BorrowedConfig = {};
  for (const file of await configuration(repository)) {
    const [ours, theirs] = [fingerprint(repository.dir, file), fingerprint(tree.dir, file)];
    // Windows lets few users make links.
    if (!ours || (ours === LINK && (theirs || process.platform === 'win32'))) continue;
    if (ours !== theirs || SETTINGS.test(file)) borrowed[file] = ours;
  }
  if (Object.keys(borrowed).length === 0) return borrowed;
  const [committed, left] = await Promise.all([touchedFiles(tree, base, 'HEAD'), uncommitted(tree)]);
  for (const file of [...committed, ...left.keys()]) delete borrowed[file];
  return borrowed;
}

async function indexed(tree: Place, files: string[]): Promise<string[]> {
  const all = new Set(entriesOf(await git(tree, ['ls-files', '-z'])));
  return files.filter((file) => all.has(file));
}

/**
 * Copies the files in, where neither `git status` nor an agent's `git add -A` sees them. Git has no list of exclusions
 * for one worktree alone, so the new ones are named in its `.gitignore`, which is hidden in turn.
 */
export async function borrowConfig(repository: Repository, tree: Place, borrowed: BorrowedConfig): Promise<void> {
  const files = Object.keys(borrowed);
  if (files.length === 0) return;
  for (const file of files) {
    const [from, to] = [join(repository.dir, file), join(tree.dir, file)];
    mkdirSync(dirname(to), { recursive: true });
    rmSync(to, { force: true });
    (borrowed[file] === LINK ? symlinkSync : copyFileSync)(from, to);
  }
  const tracked = await indexed(tree, [...files, IGNORE]);
  const ignores = files.some((file) => !tracked.includes(file)) && fingerprint(tree.dir, IGNORE) !== LINK;
  const lines = [...files, IGNORE].map((file) => `/${file.replace(/[\\*?[ ]/g, '\\$&').replaceAll('\n', '?')}`);
  if (ignores) appendFileSync(join(tree.dir, IGNORE), ['', FIRST_LINE, ...lines, LAST_LINE, ''].join('\n'));
  const hidden = tracked.filter((file) => ignores || file !== IGNORE);
  await git(tree, ['update-index', '--skip-worktree', '-z', '--stdin'], inputOf(hidden));
}

function removeIgnoreLines(dir: string, isTracked: boolean): void {
  const file = join(dir, IGNORE);
  const text = existsSync(file) ? readFileSync(file, 'latin1') : '';
  const [before = '', after] = text.split(new RegExp(`\\n?${FIRST_LINE}[^]*${LAST_LINE}\\r?\\n?`));
  if (after === undefined) return;
  const rest = after && /[^\n]$/.test(before) ? `${before}\n${after}` : before + after;
  if (rest || isTracked) writeFileSync(file, rest, 'latin1');
  else rmSync(file);
}

/** Puts back what the commit has. A borrowed file that the agent edited is its work, and stays. */
export async function restoreConfig(tree: Place, borrowed: BorrowedConfig): Promise<void> {
  const files = Object.keys(borrowed);
  if (files.length === 0 || !existsSync(tree.dir)) return;
  const tracked = await indexed(tree, [...files, IGNORE]);
  await git(tree, ['update-index', '--no-skip-worktree', '-z', '--stdin'], inputOf(tracked));
  removeIgnoreLines(tree.dir, tracked.includes(IGNORE));
  const untouched = new Set(files.filter((file) => fingerprint(tree.dir, file) === borrowed[file]));
  for (const file of untouched) if (!tracked.includes(file)) rmSync(join(tree.dir, file), { recursive: true });
  const restored = tracked.filter((file) => untouched.has(file));
  await git(tree, ['checkout-index', '--force', '--index', '-z', '--stdin'], inputOf(restored));
}
