import { existsSync, mkdirSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { proposeMessage } from '../../git/commit.ts';
import { writeDiffWithStat } from '../../git/diff.ts';
import { currentBranch, fromWorkspace, headOf, openRepository, type Repository } from '../../git/repository.ts';
import { messageOf } from '../../model/errors.ts';
import { asText, type JsonObject } from '../../model/json.ts';
import { NO_USAGE } from '../../model/run/usage.ts';
import { withLock } from '../../system/folder-lock.ts';
import { vacate } from '../../system/vacate.ts';
import { captureBytes, outputsOf } from '../capture-bytes.ts';
import { EffectFailure, isSetupFault, type EffectContext } from '../context.ts';
import { offerDependencies } from './dependencies/pool.ts';
import { commitBeforeBranching } from '../run-worktree/commit.ts';
import { withoutConfig, withRecord } from '../run-worktree/enter.ts';
import { commitWork, type Mend } from './commit-work.ts';
import { recordOfBranch } from './destination.ts';
import { openWorktree, removeIfWithin } from './lifecycle.ts';
import {
  branchFor,
  branchOfSession,
  folderOf,
  handOver,
  lockOf,
  recordFor,
  rememberSession,
  saveRecord,
  type WorktreeRecord,
} from './records.ts';
import { hasMovedSinceApproval } from './shown.ts';

interface Job {
  repository: Repository;
  record: WorktreeRecord;
  context: EffectContext;
  /** The branch had more than an approval showed before this step began, so the step's outputs do not vouch for it. */
  isUnapproved: boolean;
}

interface Request {
  worktree?: boolean;
  session?: string;
  commit?: string;
  answered?: JsonObject;
}

type Work<Output> = (directory: string, context: EffectContext) => Promise<Output>;

const UNCHANGED = { branch: null, worktreeDir: null, changed: false, files: [], insertions: 0, deletions: 0, diff: '' };

/** The workspace's counterpart in the worktree. */
const directoryOf = ({ repository, record }: Job): string => resolve(record.dir, repository.prefix);
const keptMessage = ({ record }: Job): string => `The work is kept in ${record.dir}, on the branch ${record.branch}.`;

/** Removes a worktree that is as it began, and describes any other. */
async function conclude(job: Job): Promise<JsonObject> {
  const { repository, record, context } = job;
  if (await removeIfWithin(repository, record, record.base)) return UNCHANGED;
  offerDependencies(record);
  context.openLog()(`\n${keptMessage(job)}\n`);
  const tree = { dir: record.dir, env: repository.env };
  const [tip, diff] = [await headOf(tree), captureBytes(context)];
  if (!job.isUnapproved) saveRecord(record, { shown: { ...record.shown, tip } });
  const stat = await writeDiffWithStat(tree, record.base, tip, diff.write);
  const files = stat.files.map((file) => fromWorkspace(repository, file));
  return {
    branch: record.branch,
    worktreeDir: directoryOf(job),
    changed: true,
    ...stat,
    files,
    ...outputsOf({ diff: diff.end() }),
  };
}

/** Work that was cut short is left uncommitted, so that no merge lands it. */
async function failure(job: Job, error: unknown): Promise<unknown> {
  const { record } = job;
  const unknown = { branch: record.branch, worktreeDir: directoryOf(job), changed: record.state === 'open' };
  const changes = await conclude(job).catch(() => unknown);
  const output = error instanceof EffectFailure ? error.output : undefined;
  if (!changes.changed && !output) return error;
  const message = changes.changed ? `${messageOf(error)}\n${keptMessage(job)}` : messageOf(error);
  return new EffectFailure(message, { ...output, ...changes }, { setup: isSetupFault(error) });
}

/** An earlier try's outputs as those of this one, which has spent nothing. */
function takenUp(answered: JsonObject): JsonObject {
  const output: JsonObject = { ...answered, ...NO_USAGE };
  delete output.uncommitted;
  return output;
}

/** In the run's worktree, only a step with `commit` commits. Any other's message is kept for the end of the run. */
async function inSharedWorktree<Output extends JsonObject | undefined>(
  { commit: message, answered }: Request,
  context: EffectContext & { worktree: string },
  work: Work<Output>,
  mend?: Mend,
): Promise<Output> {
  const { host, worktree: dir } = context;
  const answer = answered ? takenUp(answered) : await work(context.dir, context);
  if (!answer) return answer;
  if (message === undefined) {
    const { commitMessage, ...output } = answer;
    if (commitMessage) await proposeMessage({ dir, env: host.env }, asText(commitMessage));
    return output as Output;
  }
  const commit = (repository: Repository, record: WorktreeRecord): Promise<JsonObject> =>
    withoutConfig(repository, record, () => commitWork({ repository, record, message, mend }, answer, context));
  return (await withRecord(dir, context, commit)) as Output;
}

/**
 * Gives `work` the directory that an agent is to work in: the worktree of the session that it continues, a worktree of
 * its own if it asks for one, or else the workspace. `work` must note `sessionId` on the context that it is given.
 * A recovery that finds no finished answer returns nothing, and then nothing is committed.
 */
export async function inWorktree<Output extends JsonObject | undefined>(
  request: Request,
  context: EffectContext,
  work: Work<Output>,
  mend?: Mend,
): Promise<Output> {
  const { worktree, session, commit: message, answered } = request;
  const { host, runId, key, signal } = context;
  const continued = session ? branchOfSession(host, session) : undefined;
  if (!continued && !worktree) {
    if (context.worktree) return inSharedWorktree(request, { ...context, worktree: context.worktree }, work, mend);
    if (message) context.openLog()('"commit" applies only in a worktree, so any changes stay uncommitted.\n');
    return work(context.dir, context);
  }
  if (!continued && session)
    throw new EffectFailure('The session began in the workspace, so it cannot go on in a worktree. Remove "worktree".');
  const repository = await openRepository(context.workspace, host.env);
  const holdsWork = (record?: WorktreeRecord): boolean => record?.state === 'open' && existsSync(record.dir);
  const earlier = typeof answered?.branch === 'string' ? recordOfBranch(host, answered.branch) : undefined;
  const kept = holdsWork(earlier) ? earlier!.branch : undefined;
  const branch = kept ?? continued ?? branchFor(runId, key);
  const dir = folderOf(host, branch)!;

  async function locked(): Promise<Output> {
    const record = recordFor(dir, branch, runId);
    const job = { repository, record, context, isUnapproved: await hasMovedSinceApproval(repository, record) };
    const note = (handle: JsonObject): void => {
      if (typeof handle.sessionId === 'string') rememberSession(host, record, handle.sessionId);
      context.note(handle);
    };
    const workspace = directoryOf(job);
    const folder = resolve(workspace, relative(context.workspace, context.dir));
    const isAnswered = kept !== undefined && holdsWork(record);
    let output: JsonObject | undefined;
    try {
      if (isAnswered) handOver(host, record, runId);
      if (record.state !== 'open') {
        if (context.worktree) await commitBeforeBranching(context);
        record.copy = context.preparation?.copy;
        record.target = await currentBranch(repository);
      }
      await openWorktree(repository, record, signal, context.openLog());
      context.note({ worktree: { dir, branch, base: record.base } });
      // A workspace with no committed file has no folder in the commit.
      mkdirSync(workspace, { recursive: true });
      const inner = { ...context, note, workspace, dir: folder, worktree: dir };
      if (isAnswered) context.openLog()('The agent has answered already, so only its commit is tried again.\n');
      output = isAnswered ? takenUp(answered!) : await work(folder, inner);
      // OpenCode 2 watches its config, and would load all again when the lent files are taken back for the commit.
      await vacate(dir);
      output &&= await commitWork({ repository, record, message, mend }, output, inner);
    } catch (error) {
      throw await failure(job, error);
    }
    const changes = await conclude(job);
    return (output && { ...output, ...changes }) as Output;
  }
  return withLock(lockOf(dir), locked, signal);
}
