import { setTimeout as sleep } from 'node:timers/promises';
import type { App } from '../../app/api.ts';
import { shownQuestions } from '../../app/runs/shown-questions.ts';
import { BatonError, offer } from '../../model/errors.ts';
import { clipped } from '../../model/history/input-leaves.ts';
import { asText, mapValues, type Json, type JsonObject } from '../../model/json.ts';
import type { RunStatus } from '../../model/run/events.ts';
import type { OpenQuestion } from '../../model/run/fold-run.ts';
import { labelOf } from '../../model/run/keys.ts';
import { wantsFeedback } from '../../model/workflow/answer-schema.ts';
import { briefError, toleratedIn } from '../../views/failed-steps.ts';
import { failuresMark } from '../../views/labels.ts';
import { RunTree } from '../../views/run-tree.ts';
import { heldWords, waitWords } from '../../views/waiting-words.ts';
import type { CallContext } from '../tool.ts';

/** MCP clients commonly give up on a call after a minute. */
export const MAX_WAIT_SECONDS = 45;
const RUNS_LISTED = 20;
const FAILURES_LISTED = 20;
const LOG_BYTES = 6000;
const LONGEST_INPUT = 2000;

export interface RunView {
  runId: string;
  status: RunStatus;
  /** What a run that is `running` waits for, or that it is being cancelled. */
  now?: string;
  /** A person stopped a loop before its verifier was satisfied. */
  unverified?: boolean;
  /** How many failures it went on past, so that its result may be incomplete. */
  failures?: number;
  waitingFor?: object[];
  lostItsProcess?: true;
  [detail: string]: unknown;
}

async function settledWithin(seconds: number, runId: string, { app, signal }: CallContext): Promise<void> {
  const over = new AbortController();
  const timeoutMs = Math.min(seconds, MAX_WAIT_SECONDS) * 1000;
  const timer = sleep(timeoutMs, undefined, { signal: AbortSignal.any([signal, over.signal]) });
  await Promise.race([app.settled(runId), timer]).finally(() => over.abort());
}

function questionView(question: OpenQuestion): object {
  const takesFeedback = wantsFeedback(question) || undefined;
  return { step: labelOf(question.key), ...question, takesFeedback, key: undefined, askedAt: undefined };
}

/** A long input would crowd the result out of the reply. */
function inputsView(inputs: JsonObject): JsonObject | undefined {
  const brief = (value: Json): Json =>
    asText(value).length > LONGEST_INPUT ? clipped(asText(value), LONGEST_INPUT) : value;
  return Object.keys(inputs).length > 0 ? mapValues(inputs, brief) : undefined;
}

/** The first of the failures that the run went on past, by the names that `step` takes. */
async function toleratedView(app: App, runId: string): Promise<Record<string, string> | undefined> {
  const steps = toleratedIn(await RunTree.read(app, runId)).slice(0, FAILURES_LISTED);
  return steps.length > 0 ? Object.fromEntries(steps.map((step) => [labelOf(step.key), briefError(step)])) : undefined;
}

/** A run once it has ended or waits for a person, or as it stands after `seconds`. */
export async function runView(context: CallContext, id: string, seconds = MAX_WAIT_SECONDS): Promise<RunView> {
  const { app } = context;
  if (seconds > 0) await settledWithin(seconds, id, context);
  const report = await app.report(id);
  const { runId, workflowId, status, unverified, failures, error, questions, result, steps, cost, worktree } = report;
  return {
    runId,
    workflowId,
    title: report.title,
    inputs: inputsView(report.inputs),
    head: report.head,
    status,
    now: waitWords(report),
    unverified,
    failures,
    wentOnPast: failures && (await toleratedView(app, runId)),
    error: error ?? undefined,
    waitsItsTurnBehind: status === 'pending' ? report.queued?.behind : undefined,
    lostItsProcess: (await app.isStranded(runId)) || undefined,
    waitingFor: questions.length > 0 ? (await shownQuestions(app, { runId, questions })).map(questionView) : undefined,
    result: result ?? undefined,
    cost,
    services: report.services,
    worktree: worktree && !worktree.removed ? { dir: worktree.dir, branch: worktree.branch } : undefined,
    steps: mapValues(steps, (step) =>
      step.service?.status === 'died'
        ? 'failed: its service died'
        : [step.status, heldWords(step) ?? step.error ?? step.reason ?? failuresMark(step, 'full')]
            .filter(Boolean)
            .join(': '),
    ),
  };
}

export async function stepView(app: App, id: string, name: string): Promise<object> {
  const step = await app.step(id, name);
  if (!step) {
    const started = Object.entries((await app.report(id)).steps).filter(([, { status }]) => status !== 'pending');
    const known = started.map(([each]) => each);
    throw new BatonError('unknown-step', `No step "${name}" has started in this run.${offer(name, known)}`);
  }
  const { key, status, error, reason, failures, output, tries, detail } = step;
  const service = detail?.service && (await app.report(id)).services?.[labelOf(key)];
  const last = tries.at(-1);
  const log =
    last && (status !== 'completed' || failures || service) ? (await app.log(id, last.key, -LOG_BYTES)).text : '';
  return {
    step: labelOf(key),
    status,
    now: heldWords(step),
    error,
    reason,
    failures,
    output,
    service,
    endOfLog: log || undefined,
  };
}

export async function runsView(app: App, workflowId: string | undefined, search?: string): Promise<object> {
  const runs = (await app.runs({ workflowId, search, limit: RUNS_LISTED })).map((run) => ({
    runId: run.runId,
    workflowId: run.workflowId,
    title: run.title,
    status: run.status,
    now: waitWords(run),
    unverified: run.unverified,
    lostItsProcess: run.stranded,
    failures: run.failures,
    source: run.source,
    startedAt: new Date(run.startedAt).toISOString(),
  }));
  return { runs };
}
