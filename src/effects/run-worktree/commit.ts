import { commitAll } from '../../git/commit.ts';
import { headOf, openRepository, type Repository } from '../../git/repository.ts';
import { BatonError, messageOf } from '../../model/errors.ts';
import { withLock } from '../../system/folder-lock.ts';
import type { EffectContext, EffectHandler } from '../context.ts';
import { removeBorrowedConfig, removeIfWithin } from '../worktree/lifecycle.ts';
import { lockOf, readRecord, saveRecord, type WorktreeRecord } from '../worktree/records.ts';

function withRecord<Result>(
  top: string,
  { host, signal }: EffectContext,
  work: (repository: Repository, record: WorktreeRecord) => Promise<Result>,
): Promise<Result> {
  return withLock(lockOf(top), async () => work(await openRepository(host.root, host.env), readRecord(top)!), signal);
}

async function commitLeftovers(record: WorktreeRecord, context: EffectContext, message?: string): Promise<void> {
  const { host, runId, signal } = context;
  try {
    await commitAll(
      { dir: record.dir, env: host.env },
      record.branch,
      `${message ?? ''}\n\nBaton-Run: ${runId}\n`,
      signal,
    );
  } catch (error) {
    const kept = `The work is kept in ${record.dir}, and a rerun goes on with it.`;
    throw new BatonError('git-failed', `The run's changes could not be committed. ${messageOf(error)}\n${kept}`);
  }
}

/** The tip of the run's branch, once that has all that the steps so far have left in its worktree. */
export function commitBeforeBranching(context: EffectContext): Promise<string> {
  return withRecord(context.worktree!, context, async (repository, record) => {
    await commitLeftovers(record, context);
    return headOf({ dir: record.dir, env: repository.env });
  });
}

/** A run that did not complete leaves its files as they are, so that a rerun's steps find what they expect. */
export const closeRunWorktree: EffectHandler<'closeWorktree'> = {
  run: ({ top, commits, message }, context) =>
    withRecord(top, context, async (repository, record) => {
      const { branch } = record;
      try {
        if (commits && record.state === 'open') {
          await removeBorrowedConfig(repository, record);
          await commitLeftovers(record, context, message);
        }
        if (commits && (await removeIfWithin(repository, record, record.base))) {
          record.unchanged = true;
          context.openLog()('The run changed nothing, so its worktree is removed.\n');
          return { branch, changed: false };
        }
        context.openLog()(`The work is kept in ${top}, on the branch ${branch}.\n`);
        return { branch, ...(commits && { changed: true }) };
      } finally {
        saveRecord(record, { usedBy: undefined });
      }
    }),
};
