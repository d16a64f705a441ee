import type { EffectHost } from '../../effects/context.ts';
import type { Supervisor } from '../../local/supervisor.ts';
import { BatonError } from '../../model/errors.ts';
import { hasEnded } from '../../model/run/events.ts';
import { CANCEL_KEY, isInCleanUp, isWithin, mainKey, stopKey } from '../../model/run/keys.ts';
import { branchText, NEEDS_ANYWAY } from '../../model/run/since-asked.ts';
import { summaryOf, type History, type RunRow } from '../../store/history.ts';
import type { Keyring } from '../../store/keyring.ts';
import { unsealRun } from '../../store/stored-run.ts';
import { topOf } from '../../system/paths.ts';
import type { ResumeRequest } from '../api.ts';
import { isConsent, refusalOf, repliesFor, type Reply } from './answers.ts';
import type { LockedRuns } from './locked-runs.ts';
import { TOO_LATE } from './shown-questions.ts';
import { standingAnswer } from './standing-answer.ts';
import type { RunStateCache } from './state-cache.ts';
import { unpinnedVariables } from './unpinned-variables.ts';

export interface RunParts {
  history: History;
  views: RunStateCache;
  supervisor: Supervisor;
  locked: LockedRuns;
  host: EffectHost;
  keyring: Keyring;
}

function activeRow(history: History, runId: string): RunRow {
  const row = history.row(runId);
  if (row.ended_at === null) return row;
  throw new BatonError('run-ended', `Run ${row.id} has already ended: it is ${row.status}.`);
}

/** An answer is for the branch and the variables that the run had when it asked, or when it lost its process. */
async function requireAsAsked(parts: RunParts, row: RunRow, replies: Reply[]): Promise<void> {
  const { history, views, supervisor, host } = parts;
  const state = views.state(row);
  const askedAt = state.questions.get(replies[0]?.key ?? '')?.askedAt ?? history.lastWrittenAt(row);
  const summary = summaryOf(row);
  const { branch } = topOf(host.root)
    ? await (await import('./since-asked.ts')).sinceAsked(host, summary, askedAt, false)
    : {};
  if (branch)
    throw new BatonError(
      NEEDS_ANYWAY,
      `${branchText(branch)}\nSwitch back, or add --anyway to go on with the code that is there now.`,
    );
  const isUnpinned = !summary.cluster && history.start(row).environment === undefined;
  const unknown = isUnpinned ? unpinnedVariables(history.record(row).workflow, host.env) : [];
  if (unknown.length > 0)
    throw new BatonError(
      NEEDS_ANYWAY,
      `An older Baton started this run, and did not keep its value of $${unknown.join(', $')}.\nCheck that what is set here is the same, and add --anyway to go on.`,
    );
  if (supervisor.environmentOf(row)) return;
  // A run that has secrets cannot go on at all, and says so.
  unsealRun(parts, row);
  throw new BatonError(
    NEEDS_ANYWAY,
    'The variables that this run started with were encrypted with another key.\nSet WORKFLOW_ENCRYPTION_KEY to that key, or add --anyway to go on with the variables that are set here.',
  );
}

async function sendAnswer(parts: RunParts, runId: string, request: ResumeRequest): Promise<void> {
  const { history, views, supervisor } = parts;
  const row = activeRow(history, runId);
  const stranded = !summaryOf(row).cluster && supervisor.isStranded(row);
  const state = views.state(row);
  const replies = await repliesFor(state, stranded, request);
  if (!request.anyway && replies.every(isConsent)) await requireAsAsked(parts, row, replies);
  // A step that is safe to repeat runs again without asking, so it would never read an answer that says to cancel.
  const cancels = replies.some(({ key, output }) => output.choice === 'cancel' && !state.questions.has(key));
  const signals = cancels ? [...replies, { key: CANCEL_KEY, output: {} }] : replies;
  // An answer that was stored just before a crash is no reason to refuse the resume that carries it on.
  const carriesOn =
    replies.length === 0 || (stranded && (request.data ?? request.choice ?? request.feedback) === undefined);
  if (!(await supervisor.signal(row, signals, !carriesOn)))
    throw new BatonError('already-answered', 'Someone has answered that already. The first answer stands.');
}

export async function resumeRun(parts: RunParts, runId: string, request: ResumeRequest): Promise<void> {
  try {
    await sendAnswer(parts, runId, request);
  } catch (error) {
    if (!(error instanceof BatonError && TOO_LATE.includes(error.code))) throw error;
    const stands = standingAnswer(parts, parts.history.row(runId), request.step);
    if (!stands) throw error;
    throw new BatonError(error.code, error.code === 'already-answered' ? stands : `${stands}\n${error.message}`);
  }
}

export async function cancelRun({ history, views, supervisor, locked }: RunParts, runId: string): Promise<void> {
  const row = activeRow(history, runId);
  if (row.status === 'pending' && (await supervisor.withdraw(row))) return;
  if (!supervisor.drives(row.id) && locked.has(row)) return locked.cancel(row);
  await supervisor.signal(row, [{ key: CANCEL_KEY, output: {} }]);
  // A cancel leaves `finally` to run, but must not leave the run waiting for a person there.
  const stuck = [...views.state(row).questions.values()].filter(({ key }) => isInCleanUp(key));
  if (stuck.length > 0) await supervisor.signal(row, stuck.map(refusalOf));
}

/** A loop inside another ends with it. A run that is a loop can be stopped before it has told its plan. */
export async function stopLoops({ history, views, supervisor }: RunParts, runId: string): Promise<void> {
  const row = activeRow(history, runId);
  const { loop } = history.workflow(row);
  const atWork = [...views.state(row).steps.values()].flatMap(({ status, detail }) =>
    detail?.loopKey && !hasEnded(status) ? detail.loopKey : [],
  );
  const keys = loop
    ? [mainKey(loop.id)]
    : atWork.filter((key) => !atWork.some((outer) => outer !== key && isWithin(key, outer)));
  if (keys.length === 0) throw new BatonError('no-loop', `No loop is at work in run ${row.id}. Cancel it instead.`);
  await supervisor.signal(
    row,
    keys.map((key) => ({ key: stopKey(key), output: {} })),
  );
}

/** It has ended, or it waits for a person and has no answer or deadline to deal with. */
export function isSettled({ status, ended_at, wake_at }: RunRow): boolean {
  return ended_at !== null || (status === 'suspended' && (wake_at ?? Infinity) > Date.now());
}
