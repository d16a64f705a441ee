import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInside, realPath, statsOf } from '../system/paths.ts';
import { touchedFiles } from './diff.ts';
import { entriesOf, git, type Place } from './git.ts';
import { contentToLend, filesAt, NO_CONFIG, OPENCODE_IGNORES } from './config-files.ts';
import { submodulePaths } from './inner-repositories.ts';
import { uncommitted, type Repository } from './repository.ts';
import { foldersDownTo, unstageNew } from './untracked.ts';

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
  return stats?.isFile() ? hashOf(file, readFileSync(join(dir, file))) : stats && LINK;
}

function hashOf(file: string, content: Buffer): string {
  const text = content.toString('latin1');
  // OpenCode adds `$schema` to the settings that it reads, which is no work of the agent's.
  const own = SETTINGS.test(file) ? text.replace(/"\$schema"\s*:\s*"[^"]*"\s*,?|\s/g, '') : text;
  return createHash('sha1').update(own).digest('hex');
}

/** What OpenCode reads in the workspace and the folders above it, whether git ignores it or not. */
export async function configuration(repository: Repository): Promise<string[]> {
  const paths = foldersDownTo(repository).flatMap((folder) => [
    ...['opencode.json', 'opencode.jsonc', 'AGENTS.md', '.opencode'].map((name) => `:(literal)${folder}${name}`),
    ...NO_CONFIG.map((name) => `:(literal,exclude)${folder}.opencode/${name}`),
  ]);
  const listed = entriesOf(await git(repository, ['ls-files', '-z', '--cached', '--others', '--', ...paths]));
  return [...new Set(listed.flatMap((path) => filesAt(repository.dir, path.replace(/\/$/, ''))))];
}

/** Whether the worktree has a link on the way to a file, or a file in place of a folder. Nothing is written through it. */
function isBarred(dir: string, file: string): boolean {
  const parent = dirname(file);
  if (parent === '.') return false;
  return isBarred(dir, parent) || lstatSync(join(dir, parent), { throwIfNoEntry: false })?.isDirectory() === false;
}

/** A committed link that stays within the worktree, as from `AGENTS.md` to `CLAUDE.md`, serves as it is. */
function isOwnLink(repository: Repository, dir: string, file: string): boolean {
  const [ours, theirs] = [join(repository.dir, file), join(dir, file)];
  if (![ours, theirs].every((path) => lstatSync(path).isSymbolicLink())) return false;
  return statsOf(theirs) !== undefined && isInside(realPath(dir), realPath(theirs));
}

/** Those of `files` in which the workspace differs from the worktree. A link is lent as a copy of what it leads to. */
export function configToBorrow(repository: Repository, { dir }: Place, files: string[]): BorrowedConfig {
  const borrowed: BorrowedConfig = {};
  const submodules = submodulePaths(dir);
  for (const file of files.filter((file) => !submodules.some((path) => file.startsWith(`${path}/`)))) {
    if (isBarred(dir, file) || !existsSync(join(repository.dir, file))) continue;
    const content = contentToLend(repository.dir, file);
    // OpenCode writes this one itself. Taking it back would leave all that OpenCode installed to be committed.
    if (file.endsWith('.opencode/.gitignore') && content.toString() === OPENCODE_IGNORES) continue;
    const [ours, theirs] = [hashOf(file, content), fingerprint(dir, file)];
    if (theirs === LINK && (statsOf(join(dir, file))?.isDirectory() || isOwnLink(repository, dir, file))) continue;
    if (ours !== theirs || SETTINGS.test(file)) borrowed[file] = ours;
  }
  return borrowed;
}

/** Leaves out the files that an agent has changed in the worktree since `base`. */
export async function withoutAgentsWork(tree: Place, base: string, wanted: BorrowedConfig): Promise<BorrowedConfig> {
  const borrowed = { ...wanted };
  if (Object.keys(borrowed).length === 0) return borrowed;
  const [committed, left] = await Promise.all([touchedFiles(tree, base, 'HEAD'), uncommitted(tree)]);
  for (const file of [...committed, ...left.keys()]) delete borrowed[file];
  return borrowed;
}

async function indexed(tree: Place, files: string[]): Promise<string[]> {
  const all = new Set(entriesOf(await git(tree, ['ls-files', '-z'])));
  return files.filter((file) => all.has(file));
}

/** Copies the files in, and has git overlook the change to those that it tracks. The caller hides the others. */
export async function borrowConfig(repository: Repository, tree: Place, borrowed: BorrowedConfig): Promise<void> {
  const files = Object.keys(borrowed);
  if (files.length === 0) return;
  for (const file of files) {
    const to = join(tree.dir, file);
    mkdirSync(dirname(to), { recursive: true });
    rmSync(to, { force: true });
    writeFileSync(to, contentToLend(repository.dir, file), { mode: statSync(join(repository.dir, file)).mode });
  }
  const hidden = await indexed(tree, files);
  if (hidden.length > 0) await git(tree, ['update-index', '--skip-worktree', '-z', '--stdin'], inputOf(hidden));
}

/** A worktree that an earlier release lent files to has their names in its `.gitignore`, which git was told to overlook. */
function removeIgnoreLines(dir: string, isTracked: boolean): void {
  const file = join(dir, IGNORE);
  const text = existsSync(file) ? readFileSync(file, 'latin1') : '';
  const [before = '', after] = text.split(new RegExp(`\\n?${FIRST_LINE}[^]*${LAST_LINE}\\r?\\n?`));
  if (after === undefined) return;
  const rest = after && /[^\n]$/.test(before) ? `${before}\n${after}` : before + after;
  if (rest || isTracked) writeFileSync(file, rest, 'latin1');
  else rmSync(file);
}

/** The borrowed files that are as they were lent. */
export const untouchedLoans = ({ dir }: Place, borrowed: BorrowedConfig): string[] =>
  Object.keys(borrowed).filter((file) => fingerprint(dir, file) === borrowed[file]);

/** Puts back what the commit has. A borrowed file that the agent edited is its work, and stays. */
export async function restoreConfig(tree: Place, borrowed: BorrowedConfig): Promise<void> {
  const files = Object.keys(borrowed);
  if (files.length === 0 || !existsSync(tree.dir)) return;
  const tracked = await indexed(tree, [...files, IGNORE]);
  if (tracked.length > 0) await git(tree, ['update-index', '--no-skip-worktree', '-z', '--stdin'], inputOf(tracked));
  removeIgnoreLines(tree.dir, tracked.includes(IGNORE));
  const untouched = untouchedLoans(tree, borrowed);
  const inIndex = tracked.filter((file) => untouched.includes(file));
  const forcedIn = await unstageNew(tree, inIndex);
  const restored = inIndex.filter((file) => !forcedIn.includes(file));
  for (const file of untouched) if (!restored.includes(file)) rmSync(join(tree.dir, file), { recursive: true });
  if (restored.length > 0)
    await git(tree, ['checkout-index', '--force', '--index', '-z', '--stdin'], inputOf(restored));
}
