import { mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { commitAll } from '../../git/commit.ts';
import { diffStat, writeDiff } from '../../git/diff.ts';
import { fromWorkspace, headOf, openRepository, type Repository } from '../../git/repository.ts';
import { messageOf } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import { labelOf } from '../../model/run/keys.ts';
import { withLock } from '../../system/folder-lock.ts';
import { captureBytes, outputsOf } from '../capture-bytes.ts';
import { EffectFailure, isSetupFault, type EffectContext } from '../context.ts';
import { offerDependencies } from './dependencies/pool.ts';
import { openWorktree, removeIfWithin, removeBorrowedConfig } from './lifecycle.ts';
import {
  branchFor,
  branchOfSession,
  folderOf,
  lockOf,
  recordFor,
  rememberSession,
  type WorktreeRecord,
} from './records.ts';

interface Job {
  repository: Repository;
  record: WorktreeRecord;
  context: EffectContext;
}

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
  const [stat] = await Promise.all([diffStat(tree, record.base, tip), writeDiff(tree, record.base, tip, diff.write)]);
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

async function commit({ repository, record, context }: Job, output: JsonObject): Promise<void> {
  const body = `Made by the agent of step ${labelOf(context.key)}.\n\nBaton-Run: ${context.runId}\n`;
  try {
    await removeBorrowedConfig(repository, record);
    await commitAll({ dir: record.dir, env: repository.env }, record.branch, body, context.signal);
  } catch (error) {
    throw new EffectFailure(`The agent's changes could not be committed. ${messageOf(error)}`, output);
  }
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

/**
 * Gives `work` the directory that an agent is to work in: the worktree of the session that it continues, a worktree of
 * its own if it asks for one, or else the workspace. `work` must note `sessionId` on the context that it is given.
 * A recovery that finds no finished answer returns nothing, and then nothing is committed.
 */
export async function inWorktree<Output extends JsonObject | undefined>(
  { worktree, session }: { worktree?: boolean; session?: string },
  context: EffectContext,
  work: (directory: string, context: EffectContext) => Promise<Output>,
): Promise<Output> {
  const { host, runId, key, signal } = context;
  const continued = session ? branchOfSession(host, session) : undefined;
  if (!continued && !worktree) return work(context.dir, context);
  if (!continued && session)
    throw new EffectFailure('The session began in the workspace, so it cannot go on in a worktree. Remove "worktree".');
  const repository = await openRepository(host.root, host.env);
  const branch = continued ?? branchFor(runId, key);
  const dir = folderOf(host, branch)!;

  async function locked(): Promise<Output> {
    const record = recordFor(dir, branch, runId);
    const job = { repository, record, context };
    const note = (handle: JsonObject): void => {
      if (typeof handle.sessionId === 'string') rememberSession(host, record, handle.sessionId);
      context.note(handle);
    };
    let output: Output;
    try {
      await openWorktree(repository, record, signal, context.openLog());
      context.note({ worktree: { dir, branch, base: record.base } });
      // A workspace with no committed file has no folder in the commit.
      mkdirSync(directoryOf(job), { recursive: true });
      output = await work(directoryOf(job), { ...context, note });
      if (output) await commit(job, output);
    } catch (error) {
      throw await failure(job, error);
    }
    const changes = await conclude(job);
    return output && { ...output, ...changes };
  }
  return withLock(lockOf(dir), locked, signal);
}
