import * as vscode from 'vscode';
import { formatDuration } from '../../model/duration.ts';
import { hasEnded, type StepStatus } from '../../model/events.ts';
import type { StepView } from '../../model/fold-run.ts';
import { hasSession } from '../../model/has-session.ts';
import { parentOf, stepKeyOf } from '../../model/keys.ts';
import type { RunSummary } from '../../model/run.ts';
import { formatUsage } from '../../model/usage.ts';
import { describeRun, formatTime, statusLooks } from '../run-labels.ts';
import type { RunTarget } from '../services.ts';
import { describeSource, isTriggered } from '../triggers/labels.ts';
import type { RunSteps } from './run-steps.ts';
import { icon, type Row } from './tree.ts';

const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
const TOOLTIP_LENGTH = 2000;

/** What a run's row and a step's row have in common. `tags` are what the manifest's menus match. */
function statusRow(target: RunTarget, label: string, status: StepStatus, tags: string[], notes: unknown[]): Row {
  const look = statusLooks[status];
  return {
    ...target,
    id: `${target.root} ${target.runId} ${target.step ?? ''}`,
    label,
    tooltip: [`${label}: ${look.word}`, ...notes].filter(Boolean).join('\n').slice(0, TOOLTIP_LENGTH),
    accessibilityInformation: { label: `${label}, ${look.word}` },
    iconPath: icon(look.icon, look.colour),
    contextValue: tags.join(' '),
    command: { title: 'Show Run', command: 'baton.showRun', arguments: [target] },
  };
}

function took({ startedAt, endedAt }: { startedAt: number; endedAt?: number }): string | undefined {
  return endedAt === undefined ? undefined : formatDuration(endedAt - startedAt);
}

function stepRow(root: string, run: RunSummary, steps: RunSteps, step: StepView): Row {
  const { key, status } = step;
  const question = run.questions.find((open) => stepKeyOf(open.key) === key);
  const item = parentOf(key)?.item;
  const label = item === undefined ? step.id : `[${item}] ${step.id}`;
  const note = question?.message ?? step.error;
  const tries = step.tries.length > 1 && `${step.tries.length} tries`;
  const progress = status === 'completed' || status === 'failed' ? took(step) : statusLooks[status].word;
  const tags = ['step', ...(question ? [question.kind] : []), ...(hasSession(step) ? ['session'] : [])];
  if (run.reviewable && question?.kind === 'approval') tags.push('reviewable');
  const usage = formatUsage(steps.usageOf(step));
  const target = { root, runId: run.runId, step: key };
  return {
    ...statusRow(target, label, status, tags, [note, usage]),
    description: [!question && progress, tries, !question && usage, note?.split('\n', 1)[0]]
      .filter(Boolean)
      .join(' · '),
    collapsibleState: steps.hasInside(key) ? Collapsed : None,
    children: () => steps.inside(key).map((inner) => stepRow(root, run, steps, inner)),
  };
}

export function runRow(root: string, run: RunSummary, loadSteps: () => Promise<RunSteps>, expanded: boolean): Row {
  const ended = hasEnded(run.status);
  const tags = ['run', ...(ended ? [] : ['active']), ...new Set(run.questions.map(({ kind }) => kind))];
  if (run.reviewable) tags.push('reviewable');
  const notes = [
    ...run.questions.map(({ message }) => message),
    run.error,
    formatUsage(run),
    `Started ${formatTime(run.startedAt)} (${describeSource(run)})`,
    `Run ${run.runId}`,
  ];
  return {
    ...statusRow({ root, runId: run.runId }, run.workflowId, run.status, tags, notes),
    description: [describeRun(run), isTriggered(run) && describeSource(run), took(run), formatUsage(run)]
      .filter(Boolean)
      .join(' · '),
    collapsibleState: expanded ? Expanded : Collapsed,
    async children() {
      const steps = await loadSteps();
      return steps.inside().map((step) => stepRow(root, run, steps, step));
    },
  };
}
