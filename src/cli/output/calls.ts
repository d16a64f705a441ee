import { member } from '../../model/json.ts';
import type { StepView } from '../../model/run/fold-run.ts';
import { labelOf, parentOf, type Key } from '../../model/run/keys.ts';
import { formatUsage } from '../../model/run/usage.ts';
import { callLabelOf } from '../../views/phases.ts';
import { givenAs } from './report.ts';
import { marked, plain, table } from './text.ts';

const MOST_CALLS_LISTED = 60;

/** A script's call goes by its phase and label, since its key means nothing to a person. */
export function titleOf(step: StepView, steps: ReadonlyMap<Key, StepView>): string {
  const label = callLabelOf(step);
  if (label === undefined) {
    const [own, parent] = [labelOf(step.key), steps.get(parentOf(step.key)?.key ?? '')];
    const round = parentOf(step.key)?.round;
    if (parent && round) return `${titleOf(parent, steps)} › round ${round} › ${step.id}`;
    if (!parent || !own.includes('/calls/')) return own;
    return titleOf(parent, steps) + own.slice(labelOf(parent.key).length).replace(/^\/main\//, '/');
  }
  const phase = member(step.detail?.call, 'phase') as string | undefined;
  return (phase ? `${phase} › ${label}` : label).replace(/\s+/g, ' ');
}

/** A script may go on past a failed call, and then the run's own error would never tell of it. */
export function callFailure(step: StepView): string | undefined {
  return callLabelOf(step) !== undefined && step.status === 'failed'
    ? plain(step.error ?? '').split('\n')[0]
    : undefined;
}

export function callsText(steps: ReadonlyMap<Key, StepView>): string {
  const all = [...steps.values()].filter((step) => callLabelOf(step) !== undefined);
  const listed = all.length > MOST_CALLS_LISTED ? all.filter(({ status }) => status !== 'completed') : all;
  const rows = listed.map((step) => [
    `    ${marked(step.status, plain(titleOf(step, steps)))}`,
    step.status,
    callFailure(step) ?? givenAs(step.detail) ?? formatUsage(step.usage),
  ]);
  const more = listed.length < all.length ? `    and ${all.length - listed.length} completed calls` : '';
  return [table(rows), more].filter(Boolean).join('\n');
}
