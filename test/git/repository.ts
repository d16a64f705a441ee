import { chmodSync } from 'node:fs';
import { inWorktree } from '../../src/effects/worktree/worktree.ts';
import { effectContext } from '../support/effect-context.ts';
import { gitAs, liveIn, put } from '../support/lived-in.ts';
import { workspace } from '../support/workspace.ts';

export { put };

function withAgent(repo) {
  const env = { ...repo.env, GIT_CONFIG_NOSYSTEM: '1' };
  function context({ root = repo.root, ...own } = {}) {
    const made = effectContext(root);
    return Object.assign(made, { host: { root, env, home: repo.env.BATON_HOME } }, own);
  }
  return {
    ...repo,
    context,
    /** Stands where an agent does: `work` is the files to write, or a function of the directory. */
    edit: (work, own = context(), step = { worktree: true }) =>
      inWorktree(step, own, async (dir, inner) => {
        await (typeof work === 'function' ? work(dir, inner) : put(dir, work));
        return { response: 'Done.' };
      }),
  };
}

/** Makes a workspace a lived-in repository. */
export const asRepository = (space) => withAgent(liveIn(space));

/** One commit and nothing else, for a test that lays out every file itself. */
function asPlainRepository(space) {
  const gitIn = gitAs(space.env);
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
  return withAgent({
    ...space,
    git,
    gitIn,
    commit,
    status: () => git('status', '-s'),
    branches: () => git('branch', '--format=%(refname:short)').split('\n'),
    hook: (name, script) => chmodSync(space.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`), 0o755),
  });
}

const FILES = { 'a.txt': 'one\n', 'b.txt': 'two\n' };
export const repository = (files = FILES) => asRepository(workspace(files));
export const plainRepository = (files = FILES) => asPlainRepository(workspace(files));
