import * as vscode from 'vscode';
import { count } from '../../model/format.ts';
import { hasEnded } from '../../model/run/events.ts';
import { someOf } from '../../model/run/landing-words.ts';
import type { RunSummary } from '../../model/run/summary.ts';
import { formatUsage } from '../../model/run/usage.ts';
import { workflowIdOfLoop } from '../../model/steps/loop.ts';
import { durationOf, failuresMark, marksOf, statusOfRun } from '../../views/labels.ts';
import { describeHead, runName } from '../../views/run-inputs.ts';
import type { RunTree } from '../../views/run-tree.ts';
import { runWords } from '../../views/waiting-words.ts';
import { describeSource, isTriggered } from '../triggers/labels.ts';
import { formatTime, statusIcons } from '../ui/run-labels.ts';
import { statusRow } from './status-row.ts';
import { stepRows } from './step-rows.ts';
import { icon, type Row } from './tree.ts';

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

export function runRow(
  root: string,
  run: RunSummary,
  load: { steps(): Promise<RunTree>; inputs(): Promise<Row[]> },
  { expanded = false, stranded = false },
): Row {
  const { runId, status, questions, kept } = run;
  const branch = run.worktree?.removed ? undefined : run.worktree?.branch;
  const ended = hasEnded(status);
  const source = describeSource(run);
  const row = statusRow(
    { root, runId, asked: questions.map(({ key }) => key) },
    {
      label: runName(run),
      status: statusOfRun(run),
      tags: [
        'run',
        ended ? 'ended' : 'active',
        stranded && 'stranded',
        !ended && run.workflowId.startsWith(workflowIdOfLoop('')) && 'looping',
        (kept ?? (run.worktree ? !ended : run.reviewable)) && 'reviewable',
        kept && 'kept',
        ended && run.checkpoints && !run.worktree && 'undoable',
        ...new Set(questions.map(({ kind }) => kind)),
      ],
      brief: [
        ...marksOf(run),
        stranded ? 'Stranded' : runWords(run),
        branch ?? (kept && count(kept.length, 'worktree')),
        formatTime(run.startedAt),
        isTriggered(run) && source,
        durationOf(run),
        formatUsage(run),
        !isTriggered(run) && source,
      ],
      notes: [
        stranded && 'The process that ran it is gone. Resuming runs the steps that were cut off again.',
        ...questions.map(({ message }) => message),
        run.error,
        kept ? `Its work is kept on ${someOf(kept)}` : branch && `On the branch ${branch}`,
        run.failures && `It ${failuresMark(run, 'full')}.`,
        `Started ${formatTime(run.startedAt)} (${source})`,
        run.head && `Started on ${describeHead(run.head)}`,
        run.cluster && `On Temporal at ${run.cluster.address}${run.startedOn ? `, from ${run.startedOn}` : ''}`,
        ended && `Took ${durationOf(run)}`,
        formatUsage(run),
        run.rerunOf && `Rerun of ${run.rerunOf}`,
        run.tried === undefined ? run.pinned && 'Some outputs were pinned' : `Only ${run.tried} ran`,
        `Run ${runId}`,
      ],
    },
  );
  return {
    ...row,
    ...(stranded && { iconPath: icon('debug-disconnect', statusIcons.suspended.colour) }),
    collapsibleState: expanded ? Expanded : Collapsed,
    final: ended,
    children: async () => [...(await load.inputs()), ...stepRows({ root, run, stranded, steps: await load.steps() })],
  };
}

/** The row that groups all the runs of a file trigger except the latest. */
export function earlierRow(root: string, runs: RunSummary[], rowOf: (run: RunSummary) => Promise<Row>): Row {
  const { workflowId } = runs[0]!;
  const failed = runs.filter(({ status }) => status === 'failed').length;
  const partial = runs.filter((run) => statusOfRun(run) === 'partial').length;
  const counts = [
    count(runs.length, 'earlier run'),
    failed && `${failed} failed`,
    partial && `${partial} with failures`,
  ];
  return {
    id: `${root} ${workflowId} earlier`,
    label: workflowId,
    description: counts.filter(Boolean).join(' · '),
    iconPath: icon('history'),
    collapsibleState: Collapsed,
    children: () => Promise.all(runs.map((run) => rowOf(run))),
  };
}
