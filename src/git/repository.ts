import { existsSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { BatonError } from '../model/errors.ts';
import { askGit, entriesOf, git, tryGit, type Place } from './git.ts';
import { submodulePaths, writtenIntoAbsentSubmodules } from './inner-repositories.ts';
import { gitDirAt, readHeadRef, readRef } from './ref-files.ts';
import { whyTooOld } from './version.ts';

/** The work tree that holds a workspace. `dir` is its top. */
export interface Repository extends Place {
  /** The workspace's path from the top: empty, or with a slash at its end. */
  prefix: string;
  /** The git folder that all its worktrees share. */
  commonDir: string;
}

/** Refuses a folder that is in no repository, or in one with no commit. */
export async function openRepository(root: string, env: NodeJS.ProcessEnv): Promise<Repository> {
  const asked = ['--show-toplevel', '--show-prefix', '--git-common-dir', '--verify', '--quiet', 'HEAD'];
  const { code, stdout, stderr } = await tryGit({ dir: root, env }, ['rev-parse', ...asked]);
  const [top, prefix = '', common = ''] = stdout.split('\n');
  const need = 'Worktrees and merges need a git repository with a commit';
  if (!top) {
    const reason = /not a git repository/.test(stderr) ? `${root} is in none. Run "git init" and commit.` : stderr;
    throw new BatonError('no-repository', `${need}: ${reason}`);
  }
  if (code !== 0) throw new BatonError('no-repository', `${need}: ${top} has no commit yet. Make the first one.`);
  return { dir: resolve(top), env, prefix, commonDir: resolve(root, common) };
}

/** Refuses, before a run has paid for anything, a git or a folder in which its worktrees or merges would fail. */
export async function requireRepository(root: string, env: NodeJS.ProcessEnv): Promise<void> {
  const fault = whyTooOld(await git({ dir: root, env }, ['--version']));
  if (fault) throw new BatonError('no-git', fault);
  await openRepository(root, env);
}

/** Git names files from the top, and workflows from the workspace. */
export function fromWorkspace({ prefix }: Pick<Repository, 'prefix'>, file: string): string {
  return posix.relative(`/${prefix}`, `/${file}`);
}

export async function headOf(place: Place): Promise<string> {
  return readRef(place, 'HEAD') ?? git(place, ['rev-parse', '--verify', 'HEAD']);
}

/** Undefined where HEAD is detached. */
export async function currentBranch(place: Place): Promise<string | undefined> {
  const ref = readHeadRef(place);
  return (ref === undefined ? await askGit(place, ['symbolic-ref', '--quiet', 'HEAD']) : ref)?.replace(
    'refs/heads/',
    '',
  );
}

/** The name is only ever part of a full ref, so it cannot be read as an option or as `main~1`. */
export async function tipOf(
  place: Place,
  branch: string,
  kind: 'heads' | 'remotes' = 'heads',
): Promise<string | undefined> {
  const ref = `refs/${kind}/${branch.replaceAll('\0', ' ')}`;
  const tip = readRef(place, ref);
  return tip === undefined ? askGit(place, ['show-ref', '--verify', '--hash', ref]) : (tip ?? undefined);
}

export async function isAncestor(place: Place, commit: string, of: string): Promise<boolean> {
  return (await askGit(place, ['merge-base', '--is-ancestor', commit, of])) !== undefined;
}

export interface Status {
  head: string;
  /** Undefined where HEAD is detached. */
  branch: string | undefined;
  /** Each file that is staged, modified or untracked, with the two letters of its status. */
  files: Map<string, string>;
  /** The submodules that hold files which are not committed in them. They are among `files`. */
  editedSubmodules: string[];
}

/** A changed file has five fields between its submodule's state and its name, and an unmerged one two more. */
const STATUS_ENTRY = /^(?:\? |1 (..) (....)(?: \w+){5} |u (..) ....(?: \w+){7} )(.+)$/s;

/** It overrules any setting that would hide work in a submodule. */
export async function statusOf(place: Place): Promise<Status> {
  const options = [
    '--branch',
    '--no-ahead-behind',
    '--untracked-files=all',
    '--ignore-submodules=none',
    '--no-renames',
  ];
  const entries = entriesOf(await git(place, ['status', '--porcelain=v2', '-z', ...options]));
  const header = (name: string): string => entries.find((entry) => entry.startsWith(`# ${name} `))!.split(' ')[2]!;
  const editedSubmodules = writtenIntoAbsentSubmodules(place.dir);
  const files = new Map(editedSubmodules.map((path) => [path, ' M']));
  for (const entry of entries) {
    const [, letters, submodule = '', unmerged, file] = STATUS_ENTRY.exec(entry) ?? [];
    if (file !== undefined) files.set(file, (letters ?? unmerged ?? '??').replaceAll('.', ' '));
    if (/[MU]/.test(submodule) && submodulePaths(place.dir).includes(file!)) editedSubmodules.push(file!);
  }
  const branch = header('branch.head');
  return { head: header('branch.oid'), branch: branch === '(detached)' ? undefined : branch, files, editedSubmodules };
}

export const uncommitted = async (place: Place): Promise<Status['files']> => (await statusOf(place)).files;

/** The git folder of this work tree alone. At the top of a work tree, it is found without starting git. */
export async function gitDirOf(place: Place): Promise<string> {
  return gitDirAt(place.dir) ?? git(place, ['rev-parse', '--absolute-git-dir']);
}

/** What `git add` needs to take files outside a sparse checkout. Before 2.34 it has no such option, and takes new ones anyway. */
export async function beyondSparse(place: Place): Promise<string[]> {
  if (!existsSync(join(await gitDirOf(place), 'info', 'sparse-checkout'))) return [];
  return (await askGit(place, ['add', '--sparse', '--dry-run'])) === undefined ? [] : ['--sparse'];
}

const OPERATIONS = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
};

/** The name of what someone has begun in this work tree and not finished. */
export async function operationInProgress(place: Place): Promise<string | undefined> {
  const folder = await gitDirOf(place);
  return Object.entries(OPERATIONS).find(([marker]) => existsSync(join(folder, marker)))?.[1];
}

/** The same place, where a commit can be made even if git knows no name or address for the user. */
export async function withIdentity(place: Place): Promise<Place> {
  const variables = { ...place.variables };
  const fillIn = async (role: string): Promise<void> => {
    if (!(await askGit(place, ['var', `GIT_${role}_IDENT`])))
      Object.assign(variables, { [`GIT_${role}_NAME`]: 'Baton', [`GIT_${role}_EMAIL`]: 'baton@localhost' });
  };
  await Promise.all(['AUTHOR', 'COMMITTER'].map(fillIn));
  return { dir: place.dir, env: place.env, variables };
}
