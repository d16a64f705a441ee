import { commitAll, CommitRefused } from '../../git/commit.ts';
import type { Repository } from '../../git/repository.ts';
import { messageOf } from '../../model/errors.ts';
import { asText, type JsonObject } from '../../model/json.ts';
import { labelOf } from '../../model/run/keys.ts';
import { EffectFailure, isSetupFault, type EffectContext } from '../context.ts';
import { refuseBroughtInCommits } from './brought.ts';
import { openWorktree, removeBorrowedConfig } from './lifecycle.ts';
import type { WorktreeRecord } from './records.ts';

const MOST_MENDS = 2;
/** commitlint allows a line of the body 100 characters. */
const LONGEST_LABEL = 70;

/** Shows an agent why its work was refused, and updates `output` with what that cost and any new `commitMessage`. */
export type Mend = (output: JsonObject, refusal: string, context: EffectContext) => Promise<void>;

interface Committing {
  /** The checkout that lends the worktree its OpenCode config. */
  repository: Repository;
  record: WorktreeRecord;
  /** The step's own `commit`, which no agent can change. */
  message?: string;
  mend?: Mend;
}

/**
 * Commits an agent's work under the step's message, or else the `commitMessage` of its output. A failure's output is
 * marked `uncommitted`, so that a retry or a rerun takes up the answer and the files, and does not ask again.
 */
export async function commitWork(job: Committing, answer: JsonObject, context: EffectContext): Promise<JsonObject> {
  const { repository, record, mend } = job;
  const [tree, { branch, base }] = [{ dir: record.dir, env: repository.env }, record];
  const fixed = job.message?.trim();
  const body = `Made by the agent of step ${labelOf(context.key).slice(-LONGEST_LABEL)}.\n\nBaton-Run: ${context.runId}\n`;
  const output = { ...answer };
  try {
    for (let mends = 0; ; mends++) {
      await removeBorrowedConfig(repository, record, context.openLog());
      await refuseBroughtInCommits(tree, record);
      const message = fixed || asText(output.commitMessage ?? '');
      try {
        await commitAll(tree, branch, body, context.signal, { message, base });
        break;
      } catch (error) {
        if (!(error instanceof CommitRefused) || context.signal.aborted || (error.ofMessage && fixed)) throw error;
        if (mend && mends < MOST_MENDS) {
          await openWorktree(repository, record, context.signal);
          await mend(output, error.message, context);
        } else if (error.ofMessage && message) {
          // A plain message is better than no commit.
          delete output.commitMessage;
        } else throw error;
      }
    }
  } catch (error) {
    const message = `The agent's changes could not be committed. ${messageOf(error)}`;
    throw new EffectFailure(message, { ...output, uncommitted: true }, { setup: isSetupFault(error) });
  }
  delete output.commitMessage;
  return output;
}
