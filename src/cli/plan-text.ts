import type { RerunPlan } from '../app/api.ts';
import { shortId, type RunSummary } from '../model/run.ts';
import { plain, table } from './text.ts';

const MOST_NAMED = 20;
const headings = { reused: 'Reused:', pinned: 'Pinned:', skipped: 'Skipped:', runs: 'To run:' };

export function planText({ workflowId, steps }: RerunPlan, old: RunSummary): string {
  const rows = Object.entries(headings).flatMap(([fate, heading]) => {
    const names = steps
      .filter((step) => step.fate === fate)
      .map(({ id, reused }) => plain(id) + (fate === 'runs' && reused > 0 ? ` (${reused} reused inside)` : ''));
    const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
    if (names.length === 0) return fate === 'runs' ? [[`  ${heading}`, 'nothing; name a step with --from']] : [];
    return [[`  ${heading}`, names.slice(0, MOST_NAMED).join(', ') + more]];
  });
  const note = old.pinned ? '\nThat run had pinned data, which is never reused.' : '';
  return `Rerun of ${plain(workflowId)}, from run ${shortId(old.runId)}\n${table(rows)}${note}`;
}
