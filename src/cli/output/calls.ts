import type { StepView } from '../../model/run/fold-run.ts';
import { formatUsage } from '../../model/run/usage.ts';
import { failuresMark, givenAs, statusOfStep, titleOf } from '../../views/labels.ts';
import type { RunTree } from '../../views/run-tree.ts';
import { heldWords, inSentence } from '../../views/waiting-words.ts';
import { marked, plain, table } from './text.ts';

const MOST_CALLS_LISTED = 60;

/** A script may go on past a failed call, and then the run's own error would not mention it. */
export function callFailure(step: StepView): string | undefined {
  return step.detail?.call && step.status === 'failed' ? plain(step.error ?? '').split('\n')[0] : undefined;
}

export function callsText(tree: RunTree): string {
  const all = tree.all().filter((step) => step.detail?.call);
  const listed = all.length > MOST_CALLS_LISTED ? all.filter((step) => statusOfStep(step) !== 'completed') : all;
  const rows = listed.map((step) => [
    `    ${marked(statusOfStep(step), plain(titleOf(step.key, tree)))}`,
    inSentence(heldWords(step) ?? step.status),
    callFailure(step) ?? failuresMark(step) ?? givenAs(step.detail) ?? formatUsage(tree.usageOf(step.key)),
  ]);
  const more = listed.length < all.length ? `    and ${all.length - listed.length} completed calls` : '';
  return [table(rows), more].filter(Boolean).join('\n');
}
