import type { Choice, Question } from '../../model/run/events.ts';
import type { OpenQuestion } from '../../model/run/fold-run.ts';
import type { RunSummary } from '../../model/run/summary.ts';
import type { Listed } from '../engine/listing.ts';
import type { Workspace } from '../engine/workspaces.ts';

/** A question that waits for a person, with where it waits. */
export interface Waiting {
  workspace: Workspace;
  run: RunSummary;
  question: OpenQuestion;
}

const choiceTitles: Record<Choice, string> = {
  approve: 'Approve',
  reject: 'Reject',
  again: 'Run Again',
  skip: 'Skip',
  cancel: 'Cancel Run',
  continue: 'Go On',
  stop: 'Stop Unverified',
  allow: 'Allow',
  always: 'Allow for This Step',
  deny: 'Deny',
  answer: 'Answer',
  decline: 'Decline',
};

export function titleOfChoice(choice: Choice, question: Question): string {
  return choice === 'stop' && question.kind === 'bound' && question.of ? 'Stop Repeating' : choiceTitles[choice];
}

export function idOf({ workspace, run, question }: Waiting): string {
  return `${workspace.folder.uri.fsPath} ${run.runId} ${question.key}`;
}

/** Oldest first. */
export function waitingIn(lists: Listed<RunSummary>[]): Waiting[] {
  return lists
    .flatMap(({ workspace, items }) =>
      items.flatMap((run) => run.questions.map((question) => ({ workspace, run, question }))),
    )
    .sort((one, other) => one.question.askedAt - other.question.askedAt);
}

export function waitingText(amount: number): string {
  return `${amount} ${amount === 1 ? 'step waits' : 'steps wait'} for your answer`;
}

export function waitingBadge(value: number): { value: number; tooltip: string } | undefined {
  return value > 0 ? { value, tooltip: waitingText(value) } : undefined;
}
