import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { BatonError } from '../model/errors.ts';
import { plainSubjects, recentSubjects } from './commit-message.ts';
import { git, tryGit, type Place } from './git.ts';
import { isAtPrivateCommit, openToAdd, removeIfBlank, submodulePaths } from './inner-repositories.ts';
import {
  beyondSparse,
  gitDirOf,
  headOf,
  isAncestor,
  operationInProgress,
  statusOf,
  tipOf,
  withIdentity,
  type Status,
} from './repository.ts';

/** A hook of the user's said no. The files stay as they are, staged. */
export class CommitRefused extends BatonError {
  /** It was the message that was refused, and not the files. */
  readonly ofMessage: boolean;

  constructor(said: string, ofMessage: boolean) {
    super('git-failed', `A git hook refused the ${ofMessage ? "commit's message" : 'commit'}.\n${said}`.trim());
    this.ofMessage = ofMessage;
  }
}

interface Options {
  /** Without one, the message is the one that was proposed, or else names the files in the style of the history. */
  message?: string;
  /** The commit that the work began from. The links to submodules that were committed since are checked too. */
  base?: string;
}

const LINK = '160000';
const FATAL = 128;
const COMMIT = ['-c', 'gc.auto=0', '-c', 'maintenance.auto=false', 'commit', '--quiet', '--file=-'];

const proposalFile = async (tree: Place): Promise<string> => join(await gitDirOf(tree), 'BATON_COMMIT_MSG');

/** A proposal starts with the commit that it was made on, and lapses once anyone has committed. */
function proposedOn(head: string, file: string): string {
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  return text.startsWith(head) ? text.slice(head.length).trim() : '';
}

/** Keeps a message for the next `commitAll` that is given none. An earlier one stays the subject. */
export async function proposeMessage(tree: Place, message: string): Promise<void> {
  const [head, file] = [await headOf(tree), await proposalFile(tree)];
  const earlier = proposedOn(head, file);
  if (!earlier.includes(message)) writeFileSync(file, [head, earlier, message].join('\n\n'));
}

async function returnToBranch(tree: Place, branch: string, status: Status, signal: AbortSignal): Promise<void> {
  const tip = await tipOf(tree, branch);
  if (tip && !(await isAncestor(tree, tip, 'HEAD')))
    throw new BatonError(
      'git-failed',
      `The worktree was moved off its branch, to ${status.branch ?? 'a bare commit'}.`,
    );
  await git(tree, ['checkout', '--quiet', '-B', branch], { signal });
}

function refuseSubmodules(paths: string[]): void {
  if (paths.length === 0) return;
  const why = 'A submodule is another repository, so this branch cannot hold that work.';
  const remedy = 'Commit and push it there, or move it out, and rerun.';
  throw new BatonError('git-failed', `Files were changed in the submodule ${paths.join(', ')}. ${why} ${remedy}`);
}

/** The staged files that differ from `commit`, and those of them that are links to other repositories. */
async function stagedSince(tree: Place, commit: string): Promise<{ files: string[]; links: string[] }> {
  const raw = await git(tree, ['diff-index', '--cached', '--ignore-submodules=none', '-z', commit, '--']);
  const entries = [...raw.matchAll(/:\d+ (\d+)[^\0]+\0([^\0]+)\0/g)];
  const links = entries.filter(([, mode]) => mode === LINK);
  return { files: entries.map(([, , file]) => file!), links: links.map(([, , file]) => file!) };
}

/** Git names an untracked repository as a folder, and all else file by file. */
const repositoriesIn = ({ files }: Status): string[] =>
  [...files.keys()].filter((file) => file.endsWith('/')).map((folder) => folder.slice(0, -1));

/** Stages everything, and gives the files that the next commit would change. */
async function stageAll(tree: Place, status: Status, base: string, signal: AbortSignal): Promise<string[]> {
  const { head } = status;
  const declared = submodulePaths(tree.dir);
  const isInner = (path: string): boolean => !declared.includes(path) && existsSync(join(tree.dir, path, '.git'));
  const opened = new Set<string>();
  let inner = repositoriesIn(status).filter(isInner);
  for (;;) {
    for (const folder of inner) opened.add(folder);
    if (inner.length > 0) await openToAdd(tree, [...opened], head);
    // An inner repository may hold another, and one with no commit makes `git add` fail.
    const left = inner.length > 0 ? repositoriesIn(await statusOf(tree)) : [];
    inner = left.filter((folder) => isInner(folder) && !opened.has(folder));
    if (inner.length > 0) continue;
    await git(tree, ['add', '--all', ...(await beyondSparse(tree))], { signal });
    const { files, links } = await stagedSince(tree, base);
    inner = links.filter((link) => isInner(link) && !opened.has(link));
    if (inner.length > 0) continue;
    for (const link of links) if (await isAtPrivateCommit(tree, link)) refuseSubmodules([link]);
    for (const folder of opened)
      if (!files.some((file) => file.startsWith(`${folder}/`))) await removeIfBlank(tree, folder);
    return base === head ? files : (await stagedSince(tree, head)).files;
  }
}

/** Undefined where the commit was made. */
async function tryCommit(tree: Place, message: string, signal: AbortSignal): Promise<CommitRefused | undefined> {
  // Git writes this file once the pre-commit hook has passed.
  const draft = join(await gitDirOf(tree), 'COMMIT_EDITMSG');
  rmSync(draft, { force: true });
  const options = { input: message.replaceAll('\0', ''), signal };
  let ending = await tryGit(tree, COMMIT, options);
  // Most people have an identity, so it is looked for only once git has given up.
  const author = ending.code === FATAL ? await withIdentity(tree) : undefined;
  if (author?.variables && Object.keys(author.variables).length > 0) ending = await tryGit(author, COMMIT, options);
  const { code, stdout, stderr } = ending;
  if (code === 0) return undefined;
  const said = stripVTControlCharacters(stderr || stdout).trim();
  if (code !== 1) throw new BatonError('git-failed', `git commit failed. ${said}`.trim());
  return new CommitRefused(said, existsSync(draft));
}

/**
 * Commits all that is there, with the user's hooks, and leaves `branch` at the result. `body` follows the message. It
 * needs no agent, and whatever it throws, every file stays as it was.
 */
export async function commitAll(
  tree: Place,
  branch: string,
  body: string,
  signal: AbortSignal,
  { message, base }: Options = {},
): Promise<void> {
  const [operation, status] = await Promise.all([operationInProgress(tree), statusOf(tree)]);
  if (operation) throw new BatonError('git-failed', `A ${operation} was left unfinished.`);
  if (status.branch !== branch) await returnToBranch(tree, branch, status, signal);
  refuseSubmodules(status.editedSubmodules);
  const since = base ?? status.head;
  const isClean = status.files.size === 0 && since === status.head;
  const files = isClean ? [] : await stageAll(tree, status, since, signal);
  const proposal = await proposalFile(tree);
  if (files.length === 0) return rmSync(proposal, { force: true });

  const proposed = [proposedOn(status.head, proposal)].filter(Boolean);
  const messages = message ? [message] : [...proposed, ...plainSubjects(files, await recentSubjects(tree))];
  let refusal: CommitRefused | undefined;
  for (const subject of messages) {
    const text = `${subject}\n\n${body}`;
    refusal = await tryCommit(tree, text, signal);
    // Some hooks mend the files themselves, and then fail so that the result is staged.
    if (refusal?.ofMessage === false && (await tryGit(tree, ['diff', '--quiet', '--no-ext-diff'])).code === 1) {
      await git(tree, ['add', '--update'], { signal });
      refusal = await tryCommit(tree, text, signal);
    }
    if (!refusal?.ofMessage) break;
  }
  // A formatter may have undone all that there was to commit.
  if (refusal && (await statusOf(tree)).files.size > 0) throw refusal;
}
