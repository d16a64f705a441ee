import { resolve } from 'node:path';
import { callerVariables, withoutCallerVariables } from '../../system/git-variables.ts';
import type { EffectHost } from '../context.ts';

/**
 * The environment for a program that is given `texts`, such as its folder and its arguments. Started from a git hook, it
 * has that hook's index and repository, unless one of them names a worktree of Baton's other than the workspace.
 */
export function envGiven({ env, home, root }: EffectHost, texts: string[]): NodeJS.ProcessEnv {
  if (Object.keys(callerVariables(env)).length === 0) return env;
  const worktrees = resolve(home, 'worktrees');
  const ownOnly = (text: string): string => (root.startsWith(worktrees) ? text.replaceAll(root, '') : text);
  return texts.some((text) => ownOnly(text).includes(worktrees)) ? withoutCallerVariables(env) : env;
}
