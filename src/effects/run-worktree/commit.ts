import { existsSync } from 'node:fs';
import { commitAll, CommitRefused } from '../../git/commit.ts';
import { headOf } from '../../git/repository.ts';
import { holdsMoreThan } from '../../git/worktrees.ts';
import { messageOf } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Effect } from '../../model/steps/effect.ts';
import { vacate } from '../../system/vacate.ts';
import { mendPrompt } from '../agent/commit-message.ts';
import { closePoolsIn } from '../agent/mcp-pools.ts';
import { EffectFailure, type EffectContext, type EffectHandler } from '../context.ts';
import { refuseBroughtInCommits } from '../worktree/brought.ts';
import { removeBorrowedConfig, removeIfWithin } from '../worktree/lifecycle.ts';
import { readRecord, saveRecord, type WorktreeRecord } from '../worktree/records.ts';
import { requireWorktree, withoutConfig, withRecord } from './enter.ts';

const keptLine = ({ dir, branch }: WorktreeRecord): string => `The work is kept in ${dir}, on the branch ${branch}.\n`;

async function commitLeftovers(
  record: WorktreeRecord,
  context: EffectContext,
  { message, isLast }: { message?: string; isLast?: true } = {},
): Promise<void> {
  const { host, runId, signal } = context;
  const tree = { dir: record.dir, env: host.env };
  try {
    await refuseBroughtInCommits(tree, record);
    await commitAll(tree, record.branch, `Baton-Run: ${runId}\n`, signal, {
      message,
      base: record.base,
    });
  } catch (error) {
    const kept = `The work is kept in ${record.dir}, and a rerun goes on with it.`;
    const mayMend = isLast && error instanceof CommitRefused && !(error.ofMessage && message);
    const output = mayMend ? { mend: mendPrompt(error.message) } : undefined;
    throw new EffectFailure(`The run's changes could not be committed. ${messageOf(error)}\n${kept}`, output);
  }
}

/** The tip of the run's branch, once that has all that the steps so far have left in its worktree. */
export function commitBeforeBranching(context: EffectContext): Promise<string> {
  return withRecord(context.worktree!, context, async (repository, record) => {
    await withoutConfig(repository, record, () => commitLeftovers(record, context));
    return headOf({ dir: record.dir, env: repository.env });
  });
}

/** Commits what is left, and removes a worktree that is as it began. */
async function finish({ top, message }: Effect<'closeWorktree'>, context: EffectContext): Promise<JsonObject> {
  // An earlier try may have got as far as removing it.
  if (readRecord(top)?.ending !== 'unchanged') await requireWorktree(top, context);
  return withRecord(top, context, async (repository, record) => {
    if (record.ending !== 'unchanged') {
      await removeBorrowedConfig(repository, record, context.openLog());
      await commitLeftovers(record, context, { message, isLast: true });
      saveRecord(record, {
        ending: (await holdsMoreThan(repository, record, record.base)) ? 'committed' : 'unchanged',
      });
    }
    const changed = record.ending === 'committed';
    const removed = !changed && (await removeIfWithin(repository, record, record.base));
    context.openLog()(removed ? 'The run changed nothing, so its worktree is removed.\n' : keptLine(record));
    return { branch: record.branch, changed, removed };
  });
}

/** A run that did not complete leaves its files as they are, so that a rerun's steps find what they expect. */
export const closeRunWorktree: EffectHandler<'closeWorktree'> = {
  async run(effect, context) {
    const { top, commits } = effect;
    try {
      await Promise.all([closePoolsIn(context.host, top), vacate(top)]);
      if (commits) return await finish(effect, context);
      const record = readRecord(top);
      if (record && existsSync(top)) context.openLog()(keptLine(record));
      return {};
    } finally {
      const record = readRecord(top);
      if (record?.runId === context.runId) saveRecord(record, { usedBy: undefined });
    }
  },
};
