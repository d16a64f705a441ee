import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { inWorktree } from '../../src/effects/worktree/worktree.ts';
import { effectContext } from '../support/effect-context.ts';
import { put } from '../support/lived-in.ts';
import { workspace } from '../support/workspace.ts';

export { put };

/** Makes a workspace a repository with one commit. Only the test's own commands have an identity. */
export function asRepository(space) {
  const env = { ...space.env, GIT_CONFIG_NOSYSTEM: '1' };
  const identity = ['-c', 'user.name=Ann', '-c', 'user.email=ann@example.com'];
  const gitIn = (cwd, ...args) =>
    execFileSync('git', [...identity, ...args], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  const git = (...args) => gitIn(space.root, ...args);
  function commit(files = {}) {
    put(space.root, files);
    git('add', '-A');
    git('commit', '-qm', 'Work', '--allow-empty');
  }
  git('init', '-qb', 'main');
  git('config', 'user.useConfigOnly', 'true');
  put(space.root, { '.git/info/exclude': 'workflows/\n' });
  commit();

  function context({ root = space.root, ...own } = {}) {
    const made = effectContext(root);
    return Object.assign(made, { host: { root, env, home: space.env.BATON_HOME } }, own);
  }
  return {
    ...space,
    git,
    gitIn,
    commit,
    context,
    branches: () => git('branch', '--format=%(refname:short)').split('\n'),
    hook: (name, script) => chmodSync(space.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`), 0o755),
    /** Stands where an agent does: `work` is the files to write, or a function of the directory. */
    edit: (work, own = context(), step = { worktree: true }) =>
      inWorktree(step, own, async (dir, inner) => {
        await (typeof work === 'function' ? work(dir, inner) : put(dir, work));
        return { response: 'Done.' };
      }),
  };
}

export const repository = (files = { 'a.txt': 'one\n', 'b.txt': 'two\n' }) => asRepository(workspace(files));
