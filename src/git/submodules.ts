import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { messageOf } from '../model/errors.ts';
import { askGit, entriesOf, git, type Place } from './git.ts';

/** The commit that each submodule was checked out at, by its path from the top. One comes before those within it. */
export type Submodules = Record<string, string>;

const textOf = (file: string): string => (existsSync(file) ? readFileSync(file, 'utf8') : '');
const within = ({ dir, env }: Place, path: string): Place => ({ dir: join(dir, path), env });

const alternatesOf = (dir: string): string => join(dir, '.git', 'objects', 'info', 'alternates');

function empty(dir: string): void {
  rmSync(dir, { recursive: true, force: true });
  mkdirSync(dir, { recursive: true });
}

/** A new repository that reads the objects of the user's clone. It pushes to where that does, and never to that. */
async function checkOutFrom(clone: Place, copy: Place, commit: string, signal: AbortSignal): Promise<void> {
  const [paths, refs, url] = await Promise.all([
    git(clone, ['rev-parse', '--git-path', 'objects', '--git-path', 'shallow']),
    git(clone, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/remotes', 'refs/tags']),
    askGit(clone, ['config', 'remote.origin.url']),
    git({ ...copy, env: { ...copy.env, GIT_DEFAULT_REF_FORMAT: 'files' } }, [
      'init',
      '--quiet',
      '--template=',
      `--object-format=${commit.length > 40 ? 'sha256' : 'sha1'}`,
    ]),
  ]);
  const [objects, shallow] = paths.split('\n').map((path) => resolve(clone.dir, path)) as [string, string];
  // The clone may be in a run's worktree, which can go first.
  const further = textOf(join(objects, 'info', 'alternates'))
    .split('\n')
    .filter(Boolean);
  writeFileSync(alternatesOf(copy.dir), [objects, ...further.map((path) => resolve(objects, path)), ''].join('\n'));
  if (refs) writeFileSync(join(copy.dir, '.git', 'packed-refs'), `${refs}\n`);
  if (existsSync(shallow)) copyFileSync(shallow, join(copy.dir, '.git', 'shallow'));
  mkdirSync(join(copy.dir, '.git', 'info'), { recursive: true });
  writeFileSync(join(copy.dir, '.git', 'info', 'exclude'), 'node_modules\n');
  if (url) await git(copy, ['remote', 'add', '--', 'origin', url]);
  await git(copy, ['-c', 'core.hooksPath=.git/hooks', 'checkout', '--quiet', '--detach', commit], { signal });
}

/** Checks out, at any depth and with no network, the submodules that `source` has. It logs those that stay empty. */
export async function checkOutSubmodules(
  source: Place,
  tree: Place,
  signal: AbortSignal,
  log: (text: string) => void,
): Promise<Submodules> {
  const done: Submodules = {};
  const folders = [''];
  for (const folder of folders) {
    if (!existsSync(join(tree.dir, folder, '.gitmodules'))) continue;
    for (const entry of entriesOf(await git(within(tree, folder), ['ls-files', '-z', '--stage']))) {
      const [, commit, name] = /^160000 (\w+) 0\t(.+)/s.exec(entry) ?? [];
      if (!commit) continue;
      const path = folder + name!;
      try {
        if (!existsSync(join(source.dir, path, '.git'))) throw new Error(`It is not checked out in ${source.dir}.`);
        await checkOutFrom(within(source, path), within(tree, path), commit, signal);
        done[path] = commit;
        folders.push(`${path}/`);
      } catch (error) {
        signal.throwIfAborted();
        empty(join(tree.dir, path));
        log(`The submodule ${path} is empty. ${messageOf(error)} "git submodule update --init" would fetch it.\n`);
      }
    }
  }
  return done;
}

const presentIn = (dir: string, submodules: Submodules): [path: string, commit: string][] =>
  Object.entries(submodules).filter(([path]) => existsSync(alternatesOf(join(dir, path))));

/** Has the submodules read their objects under `to`, where those were under `from`. */
export function redirectSubmodules(dir: string, submodules: Submodules, from: string, to: string): void {
  for (const [path] of presentIn(dir, submodules)) {
    const file = alternatesOf(join(dir, path));
    writeFileSync(file, textOf(file).split(join(from, sep)).join(join(to, sep)));
  }
}

/** Empties the submodules, as git needs before it removes a worktree, unless one has a change or a commit of its own. */
export async function emptySubmodules(tree: Place, submodules: Submodules): Promise<boolean> {
  const present = presentIn(tree.dir, submodules);
  for (const [path, commit] of present) {
    const [changes, commits] = await Promise.all([
      askGit(within(tree, path), ['status', '--porcelain', '--untracked-files=all']),
      askGit(within(tree, path), ['rev-list', '-1', '--exclude=refs/tags/*', '--all', '--not', commit, '--remotes']),
    ]);
    if (changes !== '' || commits !== '') return false;
  }
  for (const [path] of present.reverse()) empty(join(tree.dir, path));
  return true;
}
