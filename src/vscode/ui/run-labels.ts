import * as vscode from 'vscode';
import type { RunSummary } from '../../model/run/summary.ts';
import type { ShownStatus } from '../../views/labels.ts';
import { runWords } from '../../views/waiting-words.ts';

export const statusIcons: Record<ShownStatus, { icon: string; colour?: string }> = {
  pending: { icon: 'circle-large-outline' },
  running: { icon: 'loading~spin', colour: 'charts.blue' },
  suspended: { icon: 'debug-pause', colour: 'problemsWarningIcon.foreground' },
  held: { icon: 'watch', colour: 'problemsWarningIcon.foreground' },
  cancelling: { icon: 'loading~spin', colour: 'descriptionForeground' },
  completed: { icon: 'pass', colour: 'testing.iconPassed' },
  partial: { icon: 'warning', colour: 'problemsWarningIcon.foreground' },
  unverified: { icon: 'unverified', colour: 'problemsWarningIcon.foreground' },
  failed: { icon: 'error', colour: 'testing.iconFailed' },
  cancelled: { icon: 'circle-slash', colour: 'descriptionForeground' },
  skipped: { icon: 'debug-step-over', colour: 'descriptionForeground' },
};

const time = new Intl.DateTimeFormat(vscode.env.language, { timeStyle: 'short' });
const dateAndTime = new Intl.DateTimeFormat(vscode.env.language, { dateStyle: 'medium', timeStyle: 'short' });

export function formatTime(at: number): string {
  return (new Date(at).toDateString() === new Date().toDateString() ? time : dateAndTime).format(at);
}

export function describeRun(run: RunSummary): string {
  return `${runWords(run)} · ${formatTime(run.startedAt)}`;
}
