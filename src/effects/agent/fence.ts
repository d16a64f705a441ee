import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Fence } from '../../agents/backend.ts';
import { isInside } from '../../system/paths.ts';
import type { EffectContext } from '../context.ts';

function topOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : topOf(dirname(folder));
}

/** What an agent in a worktree writes to the user's checkout would reach it with no review. */
export function fenceOf({ host, worktree, workspace, artifacts }: EffectContext): Fence | undefined {
  if (!worktree) return undefined;
  const checkout = topOf(host.root) ?? host.root;
  return {
    closed: [checkout],
    // Baton's own folders may lie within the checkout, and prompts name files in them.
    open: [worktree, host.dataDir, ...(artifacts ? [artifacts] : [])].filter((folder) => !isInside(folder, checkout)),
    refusal:
      `Refused: ${checkout} is the user's own checkout. You work in ${workspace}, which has the same files. ` +
      'Use paths in that folder.',
  };
}
