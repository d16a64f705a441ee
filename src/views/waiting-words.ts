import type { StepView } from '../model/run/fold-run.ts';
import type { Hold } from '../model/run/hold.ts';
import { shortId } from '../model/run/summary.ts';
import { statusOfRun, statusWords, type Standing } from './labels.ts';

const MINUTES_AHEAD_WITH_SECONDS = 5;

function timeOf(at: number): string {
  const isToday = new Date(at).toDateString() === new Date().toDateString();
  const timeStyle = at - Date.now() < MINUTES_AHEAD_WITH_SECONDS * 60_000 ? 'medium' : 'short';
  return new Date(at).toLocaleString(undefined, { timeStyle, dateStyle: isToday ? undefined : 'medium' });
}

function holdWords({ why, until, runId = '' }: Hold): string {
  const what = { 'rate-limit': 'a rate limit', provider: 'the provider', turn: `run ${shortId(runId)}` }[why];
  return `Waiting for ${what}${until === undefined ? '' : `, until ${timeOf(until)}`}`;
}

export function holdSentence(hold: Hold): string {
  const rest =
    hold.why === 'turn'
      ? ', whose agent writes in the same folder. Runs with a worktree need not wait.'
      : '. It goes on by itself.';
  return holdWords(hold) + rest;
}

/** Set while a step is held. */
export function heldWords({ status, held }: Pick<StepView, 'status' | 'held'>): string | undefined {
  return status === 'running' && held ? holdWords(held) : undefined;
}

/** Set where a run has a process, and yet is not simply running. */
export function waitWords(run: Standing): string | undefined {
  const shown = statusOfRun(run);
  if (run.status !== 'running' || shown === 'running') return undefined;
  if (shown === 'held') return holdWords(run.held!);
  if (shown === 'cancelling') return statusWords[shown];
  return `Waiting for ${run.questions!.some(({ kind }) => kind === 'permission') ? 'permission' : 'an answer'}`;
}

export const runWords = (run: Standing): string => waitWords(run) ?? statusWords[statusOfRun(run)];

/** The words as the rest of a sentence. */
export const inSentence = (words: string): string => words.charAt(0).toLowerCase() + words.slice(1);
