import { existsSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import { BatonError, codeOf } from '../model/errors.ts';
import { statsOf } from '../system/paths.ts';
import { askGit, entriesOf, type Place } from './git.ts';
import { gitDirOf, type Repository } from './repository.ts';

/*
 * Settings for one worktree, which hold for whoever runs git there. The repository's config includes them on the
 * condition of that worktree's git folder, so no other checkout sees them, and no extension of git has to be turned on.
 */

const CONFIG = 'baton.config';
const MARK = '# What Baton has brought into this worktree\n';
const INCLUDE =
  /^\[includeIf "gitdir:\.\/worktrees\/[\w-]+"\]\r?\n\tpath = (worktrees\/[\w-]+\/baton\.config)\r?\n(?![ \t])/gm;
const LOCK_TRIES = 100;

/** It lies beside the worktree, since git takes only a full path, and the repository may be moved. */
const excludesOf = (dir: string): string => `${dir}.exclude`;
const textOf = (file: string): string => (statsOf(file)?.isFile() ? readFileSync(file, 'latin1') : '');
const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;
const patternOf = (path: string): string => `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}\n`;

/** Takes git's own lock, and holds it for no longer than one write. */
async function editConfig(commonDir: string, edit: (text: string) => string): Promise<void> {
  const file = realpathSync(join(commonDir, 'config'));
  const lock = `${file}.lock`;
  for (let tries = 1; edit(textOf(file)) !== textOf(file); tries++) {
    try {
      writeFileSync(lock, '', { flag: 'wx', mode: statSync(file).mode });
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
      if (tries === LOCK_TRIES)
        throw new BatonError('git-failed', `${lock} is in the way. If no git is running, delete it.`);
      await setTimeout(30);
      continue;
    }
    try {
      writeFileSync(lock, edit(textOf(file)), 'latin1');
      return renameSync(lock, file);
    } catch (error) {
      rmSync(lock, { force: true });
      throw error;
    }
  }
}

/** Git reads a remote's relative path from the top of the work tree, so in a worktree it would lead nowhere. */
function remoteSettings({ dir, commonDir }: Repository, urls: string[]): string[] {
  return urls.flatMap((url) => {
    if (url === '.' || isAbsolute(url) || /^[^/]*:|\n/.test(url)) return [];
    const paths = [dir, dirname(commonDir)].map((top) => resolve(top, url));
    const path = paths.find((each) => existsSync(each) || existsSync(`${each}.git`));
    return path ? [`[url ${quoted(path + (url.endsWith('/') ? '/' : ''))}]\n\tinsteadOf = ${quoted(url)}\n`] : [];
  });
}

/** Writes a worktree's settings, in which the user's own list of ignored files goes on. Its `hide` puts them in force. */
export async function configureWorktree(source: Repository, tree: Place): Promise<void> {
  const names = '^(core\\.excludesfile|remote\\..*\\.(push)?url)$';
  const listed = entriesOf((await askGit(source, ['config', '-z', '--type=path', '--get-regexp', names])) ?? '');
  const valuesOf = (section: string): string[] =>
    listed.filter((entry) => entry.startsWith(section)).map((entry) => entry.slice(entry.indexOf('\n') + 1));
  const { XDG_CONFIG_HOME, HOME = homedir() } = source.env;
  const usersFile = valuesOf('core.').at(-1) ?? join(XDG_CONFIG_HOME || join(HOME, '.config'), 'git', 'ignore');
  const [users] = textOf(resolve(source.dir, usersFile)).split(MARK);
  const [, brought = ''] = textOf(excludesOf(tree.dir)).split(MARK);
  writeFileAtomic.sync(excludesOf(tree.dir), `${users}\n${MARK}${brought}`, { encoding: 'latin1', fsync: false });
  const settings = [
    `[core]\n\texcludesFile = ${quoted(excludesOf(tree.dir))}\n`,
    ...remoteSettings(source, valuesOf('remote.')),
  ];
  writeFileSync(join(await gitDirOf(tree), CONFIG), settings.join(''));
}

/** Has git ignore these paths in this worktree alone, whatever becomes of its `.gitignore`, in place of the last ones. */
export async function hide(source: Repository, tree: Place, paths: string[]): Promise<void> {
  const [gitDir, file] = [await gitDirOf(tree), excludesOf(tree.dir)];
  if (!existsSync(join(gitDir, CONFIG)) || !existsSync(file)) await configureWorktree(source, tree);
  const before = textOf(file);
  const text = before.split(MARK)[0] + MARK + Buffer.from(paths.map(patternOf).join('')).toString('latin1');
  if (text !== before) writeFileAtomic.sync(file, text, { encoding: 'latin1', fsync: false });
  if (paths.length === 0 && !textOf(join(gitDir, CONFIG)).includes('\tinsteadOf')) return;
  const own = `worktrees/${basename(gitDir)}`;
  const include = `[includeIf "gitdir:./${own}"]\n\tpath = ${own}/${CONFIG}\n`;
  await editConfig(source.commonDir, (config) =>
    config.includes(`${own}/${CONFIG}`) ? config : config.replace(/[^\n]$/, '$&\n') + include,
  );
}

/** Takes out of the repository's config what it has for worktrees that are gone. */
export async function forgetWorktreeConfig({ commonDir }: Repository, dir: string): Promise<void> {
  rmSync(excludesOf(dir), { force: true });
  const withoutStale = (config: string): string =>
    config.replace(INCLUDE, (section, path: string) => (existsSync(join(commonDir, path)) ? section : ''));
  // Git passes over an include that is missing, and the next removal tries again.
  await editConfig(commonDir, withoutStale).catch(() => undefined);
}
