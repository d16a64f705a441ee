import { existsSync, readFileSync } from 'node:fs';
import { isAbsolute, join, posix } from 'node:path';
import { askGit, entriesOf, git, tryGit, type Place } from './git.ts';
import type { Repository } from './repository.ts';

const INSTALLED = ':(glob)**/node_modules/**';

/** The workspace and each folder above it, from the top, with a slash at the end. */
export function foldersDownTo({ prefix }: Repository): string[] {
  const names = prefix.split('/');
  return names.map((_, depth) => [...names.slice(0, depth), ''].join('/'));
}

/** The `node_modules` that `source` has for the packages of a worktree and for OpenCode, less those that are committed. */
export async function installedFolders(source: Repository, tree: Place, submodules: string[]): Promise<string[]> {
  const lists = ['', ...submodules.map((path) => `${path}/`)].map(async (folder) => {
    const place = { dir: join(tree.dir, folder), env: tree.env };
    const listed = await git(place, ['ls-files', '-z', '--', ':(glob)**/package.json', INSTALLED]);
    return entriesOf(listed).map((file) => folder + file);
  });
  const files = (await Promise.all(lists)).flat();
  const committed = new Set(files.flatMap((file) => /^(.*?\/)??node_modules(?=\/)/s.exec(file)?.[0] ?? []));
  const parents = [
    ...foldersDownTo(source).flatMap((folder) => [folder, `${folder}.opencode`]),
    ...files.filter((file) => !/(^|\/)node_modules\//.test(file)).map((file) => posix.dirname(file)),
  ];
  const folders = new Set(parents.map((parent) => posix.join(parent, 'node_modules')));
  return [...folders].filter((folder) => !committed.has(folder) && existsSync(join(source.dir, folder, '.')));
}

/** Git looks for a relative `core.hooksPath` in each worktree. Husky's is `_`, which calls the hooks beside it. */
async function hooksFolder(source: Repository): Promise<string | undefined> {
  const path = await askGit(source, ['config', '--type=path', 'core.hooksPath']);
  const folder = path && !isAbsolute(path) && posix.join(path, '.').replace(/\/$/, '').replace(/\/_$/, '');
  return folder && !/^(\.|\.\.|\.git)(\/|$)/.test(folder) ? folder : undefined;
}

function includedBy(source: Repository): string[] {
  const file = join(source.dir, '.worktreeinclude');
  return existsSync(file)
    ? readFileSync(file, 'utf8')
        .replace(/^\uFEFF/, '')
        .split(/\r?\n/)
    : [];
}

/** The files that git does not track and a worktree needs: the hooks, and what `patterns` or `.worktreeinclude` match. */
export async function filesToBring(source: Repository, patterns = includedBy(source)): Promise<string[]> {
  const others = async (...args: string[]): Promise<string[]> =>
    entriesOf(await git(source, ['ls-files', '-z', '--others', ...args, ':(glob,exclude)**/node_modules/**']));
  const lines = patterns.filter((line) => line.trim() && !line.startsWith('#'));
  const [included, hooks] = await Promise.all([
    lines.length > 0
      ? others(
          '--ignored',
          ...lines.map((line) => `--exclude=${line.replace(/(?<!\\) +$/, '').replace(/^(!?)\.\//, '$1/')}`),
          '--',
        )
      : [],
    hooksFolder(source).then((folder) => (folder ? others('--', `:(literal)${folder}`) : [])),
  ]);
  // A name that ends in a slash is another repository. Baton's own data is no part of the project.
  return [...new Set([...included, ...hooks])].filter((file) => !/\/$|(^|\/)\.opencode\/data\//.test(file));
}

/** Those of `paths` that a commit of everything would take, because they are staged or not ignored. */
export async function notIgnored(tree: Place, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  // The dot keeps a name that begins with a colon from being read as a pathspec's magic.
  const input = paths.map((path) => `./${path}\0`).join('');
  const ignored = new Set(entriesOf((await tryGit(tree, ['check-ignore', '-z', '--stdin'], { input })).stdout));
  return paths.filter((path) => !ignored.has(`./${path}`));
}

/** Takes out of the index those of `paths` that `HEAD` lacks, and returns them. */
export async function unstageNew(tree: Place, paths: string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const committed = new Set(entriesOf(await git(tree, ['ls-tree', '-r', '-t', '-z', '--name-only', 'HEAD'])));
  const fresh = paths.filter((path) => !committed.has(path));
  const input = fresh.map((path) => `:(literal)${path}\0`).join('');
  const remove = ['rm', '-r', '--quiet', '--cached', '--force', '--ignore-unmatch'];
  if (input) await git(tree, [...remove, '--pathspec-from-file=-', '--pathspec-file-nul'], { input });
  return fresh;
}
