import { join } from 'node:path';
import { withLock } from '../system/folder-lock.ts';
import { askGit, git, tryGit } from './git.ts';
import { tipOf, type Repository } from './repository.ts';

const FETCH_MS = 60_000;
/** GitHub and GitLab keep these beside `refs/heads`. */
const PULL_REQUEST = /^(pull|merge-requests)\/\d+\/(head|merge)$/;

export type RemoteBranch = { remote: string; branch: string };

export async function isBranchName(repository: Repository, name: string): Promise<boolean> {
  if (/^-|^(HEAD|@)$|\0/.test(name)) return false;
  return (await askGit(repository, ['check-ref-format', `refs/heads/${name}`])) !== undefined;
}

const remotesOf = async (repository: Repository): Promise<string[]> =>
  (await git(repository, ['remote'])).split('\n').filter(Boolean);

/** What a name such as `origin/main` means, where it starts with a remote's name. */
export async function asRemoteBranch(repository: Repository, name: string): Promise<RemoteBranch | undefined> {
  const remote = name.includes('/') && (await remotesOf(repository)).find((each) => name.startsWith(`${each}/`));
  const branch = remote && name.slice(remote.length + 1);
  return branch && (await isBranchName(repository, branch)) ? { remote, branch } : undefined;
}

/** The remote that may have a branch of this name: one that is known to, or else any. Among several, `origin`, or that of `from`. */
export async function remoteFor(repository: Repository, branch: string, from = ''): Promise<RemoteBranch | undefined> {
  const [all, having] = [await remotesOf(repository), [] as string[]];
  for (const remote of all) if (await tipOf(repository, `${remote}/${branch}`, 'remotes')) having.push(remote);
  const among = having.length > 0 ? having : all;
  const remote =
    among.length === 1
      ? among[0]
      : (among.find((each) => each === 'origin') ?? among.find((each) => from.startsWith(`${each}/`)));
  return remote === undefined ? undefined : { remote, branch };
}

/** Updates one remote-tracking branch and nothing else. Gives the reason where that fails. */
export function fetchBranch(
  repository: Repository,
  { remote, branch }: RemoteBranch,
  signal: AbortSignal,
): Promise<{ gone: boolean; reason: string } | undefined> {
  const refspec = `+refs/${PULL_REQUEST.test(branch) ? '' : 'heads/'}${branch}:refs/remotes/${remote}/${branch}`;
  const only = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-auto-gc', '--no-recurse-submodules'];
  // Two fetches of one ref at once fail on its lock.
  return withLock(
    join(repository.commonDir, 'baton-fetch.lock'),
    async () => {
      const limited = AbortSignal.any([signal, AbortSignal.timeout(FETCH_MS)]);
      const { code, stderr } = await tryGit(repository, ['fetch', ...only, '--', remote, refspec], { signal: limited });
      signal.throwIfAborted();
      if (code === 0) return undefined;
      return { gone: /couldn't find remote ref/i.test(stderr), reason: stderr || 'It took over a minute.' };
    },
    signal,
  );
}
