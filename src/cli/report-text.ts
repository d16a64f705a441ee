import type { Json } from '../model/json.ts';
import { isUnverified } from '../model/loop-step.ts';
import { shortId, type RunAbout, type RunReport } from '../model/run.ts';
import { formatUsage, usageIn } from '../model/usage.ts';
import { questionText } from './question-text.ts';
import { resultText } from './result-text.ts';
import { indented, marked, plain, styled, table } from './text.ts';

const MOST_STEPS_LISTED = 60;

export function strandedText(runId: string): string {
  return `\n\nIt has lost its process. Go on with: baton resume ${shortId(runId)}`;
}

/** How a run differs from one that did all its work itself. */
export function marksOf({ rerunOf, tried, pinned, unverified, cluster, startedOn }: RunAbout): string[] {
  const marks = [
    unverified && 'unverified',
    rerunOf && `rerun of ${shortId(rerunOf)}`,
    tried && `trial of ${plain(tried)}`,
    pinned && 'pinned data',
    cluster && `on Temporal${startedOn ? `, from ${plain(startedOn)}` : ''}`,
  ];
  return marks.filter((mark) => typeof mark === 'string');
}

/** Why a step has outputs though it did not run. */
export function givenAs(marks: { reused?: Json; pinned?: Json } = {}): string | undefined {
  return (['pinned', 'reused'] as const).find((why) => marks[why]);
}

export function reportText(report: RunReport, { listSteps, calls }: { listSteps: boolean; calls?: string }): string {
  const { runId, workflowId, status, steps, questions, error, source, cause } = report;
  const stopped = report.unverified && status === 'completed';
  const all = listSteps ? Object.entries(steps) : [];
  const listed =
    all.length > MOST_STEPS_LISTED ? all.filter(([, step]) => !['completed', 'pending'].includes(step.status)) : all;
  return [
    marked(
      stopped ? 'cancelled' : status,
      `${plain(workflowId)} ${status === 'suspended' ? 'is waiting' : stopped ? 'was stopped' : status}  ${styled('dim', [`run ${runId}`, ...marksOf(report), formatUsage(report)].filter(Boolean).join(' · '))}`,
    ),
    cause ? styled('dim', `  ${source}: ${plain(cause)}`) : '',
    table(
      listed.map(([id, step]) => [
        `  ${marked(isUnverified(step) ? 'cancelled' : step.status, plain(id))}`,
        isUnverified(step) ? 'unverified' : step.status,
        givenAs(step) ?? formatUsage(usageIn(step.output)),
      ]),
    ),
    listed.length < all.length ? `  and ${all.length - listed.length} more steps; --json lists them all` : '',
    calls,
    error && error !== 'Cancelled.' ? indented(error, '  ') : '',
    ...questions.map((question) => questionText(runId, question, questions.length > 1)),
    resultText(report),
  ]
    .filter(Boolean)
    .join('\n');
}
