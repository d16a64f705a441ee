import { headOf } from '../git/repository.ts';

/** Undefined outside a repository, and where there is no git. */
export function commitOf(root: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  return headOf({ dir: root, env }).catch(() => undefined);
}

const FRESH_MS = 1000;

/** The checkout's commit, for comparing with one that is wanted. A match is cached briefly, for the items of a fan-out. */
export function commitWatch(root: string, env: NodeJS.ProcessEnv): (wanted: string) => Promise<string | undefined> {
  let last: { wanted: string; at: number; commit: Promise<string | undefined> } | undefined;
  return (wanted) => {
    if (last?.wanted === wanted && performance.now() - last.at < FRESH_MS) return last.commit;
    const commit = commitOf(root, env);
    last = { wanted, at: performance.now(), commit };
    void commit.then((found) => found === wanted || (last = undefined));
    return commit;
  };
}
