import * as vscode from 'vscode';
import type { StepStatus } from '../../model/run/events.ts';
import type { RunSummary } from '../../model/run/summary.ts';
import { lookOfRun } from '../../views/loop-view.ts';

export const statusLooks: Record<StepStatus | 'unverified', { word: string; icon: string; colour?: string }> = {
  pending: { word: 'Pending', icon: 'circle-large-outline' },
  running: { word: 'Running', icon: 'loading~spin', colour: 'charts.blue' },
  suspended: { word: 'Waiting', icon: 'debug-pause', colour: 'problemsWarningIcon.foreground' },
  completed: { word: 'Completed', icon: 'pass', colour: 'testing.iconPassed' },
  unverified: { word: 'Unverified', icon: 'unverified', colour: 'problemsWarningIcon.foreground' },
  failed: { word: 'Failed', icon: 'error', colour: 'testing.iconFailed' },
  cancelled: { word: 'Cancelled', icon: 'circle-slash', colour: 'descriptionForeground' },
  skipped: { word: 'Skipped', icon: 'debug-step-over', colour: 'descriptionForeground' },
};

const time = new Intl.DateTimeFormat(vscode.env.language, { timeStyle: 'short' });
const dateAndTime = new Intl.DateTimeFormat(vscode.env.language, { dateStyle: 'medium', timeStyle: 'short' });

export function formatTime(at: number): string {
  return (new Date(at).toDateString() === new Date().toDateString() ? time : dateAndTime).format(at);
}

export function describeRun(run: RunSummary): string {
  return `${statusLooks[lookOfRun(run)].word} · ${formatTime(run.startedAt)}`;
}

/** What sets a run apart from a plain one. The steps before a trial always have given outputs, so that goes unsaid. */
export function marksOf({ rerunOf, tried, pinned }: RunSummary): string[] {
  if (tried !== undefined) return [`trial of ${tried}`];
  return [...(rerunOf ? ['rerun'] : []), ...(pinned ? ['pinned data'] : [])];
}
