import { headOf } from '../git/repository.ts';

/** Undefined outside a repository, and where there is no git. */
export function commitOf(root: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  return headOf({ dir: root, env }).catch(() => undefined);
}
