import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../../git/git.ts';
import { messageOf } from '../../model/errors.ts';
import { EffectFailure, type EffectContext } from '../context.ts';
import { shell } from '../shell/shell.ts';

/** Runs the `setup` command in a step's worktree, once. The mark lies in the worktree's git folder, and so goes with it. */
export async function setUp(context: EffectContext): Promise<void> {
  const { host, workspace, preparation } = context;
  const command = preparation!.setup!;
  const mark = join(await git({ dir: workspace, env: host.env }, ['rev-parse', '--absolute-git-dir']), 'baton-set-up');
  if (existsSync(mark)) return;
  context.openLog()('Setting up the worktree.\n');
  try {
    await shell.run({ type: 'shell', command, errexit: true, timeoutMs: 0 }, { ...context, dir: workspace });
  } catch (error) {
    throw new EffectFailure(`The worktree's "setup" failed. ${messageOf(error)}`, undefined, { setup: true });
  }
  writeFileSync(mark, '');
}
