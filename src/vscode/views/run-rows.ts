import * as vscode from 'vscode';
import { hasEnded } from '../../model/events.ts';
import type { RunSummary } from '../../model/run.ts';
import { formatUsage } from '../../model/usage.ts';
import { formatTime, looksOf, marksOf, statusLooks } from '../run-labels.ts';
import { describeSource, isTriggered } from '../triggers/labels.ts';
import type { RunSteps } from './run-steps.ts';
import { statusRow, took } from './status-row.ts';
import { stepRows } from './step-rows.ts';
import { icon, type Row } from './tree.ts';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

export function runRow(
  root: string,
  run: RunSummary,
  loadSteps: () => Promise<RunSteps>,
  { expanded = false, stranded = false },
): Row {
  const { runId, status, questions } = run;
  const ended = hasEnded(status);
  const source = describeSource(run);
  const row = statusRow(
    { root, runId },
    {
      label: run.workflowId,
      status,
      tags: [
        'run',
        ended ? 'ended' : 'active',
        stranded && 'stranded',
        run.reviewable && 'reviewable',
        ...new Set(questions.map(({ kind }) => kind)),
      ],
      brief: [
        ...marksOf(run),
        stranded ? 'Stranded' : looksOf(run).word,
        formatTime(run.startedAt),
        isTriggered(run) && source,
        took(run),
        formatUsage(run),
        !isTriggered(run) && source,
      ],
      notes: [
        stranded && 'The process that ran it is gone. Resuming runs the steps that were cut off again.',
        ...questions.map(({ message }) => message),
        run.error,
        `Started ${formatTime(run.startedAt)} (${source})`,
        ended && `Took ${took(run)}`,
        formatUsage(run),
        run.rerunOf && `Rerun of ${run.rerunOf}`,
        run.tried === undefined ? run.pinned && 'Some outputs were pinned' : `Only ${run.tried} ran`,
        `Run ${runId}`,
      ],
    },
  );
  return {
    ...row,
    ...(run.unverified && { iconPath: icon(looksOf(run).icon, looksOf(run).colour) }),
    ...(stranded && { iconPath: icon('debug-disconnect', statusLooks.suspended.colour) }),
    collapsibleState: expanded ? Expanded : Collapsed,
    final: ended,
    children: async () => stepRows({ root, run, stranded, steps: await loadSteps() }),
  };
}
