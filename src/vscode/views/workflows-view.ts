import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { WorkflowEntry } from '../../app/api.ts';
import type { Problem } from '../../model/errors.ts';
import { count } from '../../model/format.ts';
import { errorsOf, type WorkflowTarget } from '../commands/workflow-target.ts';
import type { Workspace } from '../engine/workspaces.ts';
import type { Services } from '../services.ts';
import { rangeOf } from '../text/diagnostics.ts';
import { triggerIcons } from '../triggers/labels.ts';
import { hasWebhook } from '../triggers/trigger-commands.ts';
import { formatTime } from '../ui/run-labels.ts';
import { byFolder, createTree, errorRow, icon, type Row } from './tree.ts';

const PROBLEM_ICONS = {
  error: icon('error', 'problemsErrorIcon.foreground'),
  warning: icon('warning', 'problemsWarningIcon.foreground'),
};

const UNLOADED = {
  disabled: { note: 'not enabled', icon: icon('lock') },
  loading: { note: 'loading…', icon: icon('loading~spin') },
};

function problemRow(uri: vscode.Uri, problem: Problem): Row {
  const { origin, message } = problem;
  const place = origin ?? problem;
  const label = `${origin ? `${basename(origin.file)}:` : ''}${place.line}:${place.column} ${message}`;
  return {
    label,
    tooltip: `Line ${place.line}, column ${place.column}: ${message}`,
    iconPath: PROBLEM_ICONS[problem.severity],
    command: {
      title: 'Go to Problem',
      command: 'baton.openText',
      arguments: [origin ? vscode.Uri.file(origin.file) : uri, rangeOf(place)],
    },
  };
}

const TRIGGER_STATES = {
  disabled: { note: 'triggers off', icon: icon('lock') },
  paused: { note: 'paused', icon: icon('debug-pause') },
  armed: { note: undefined, icon: icon('zap') },
};

function nextDue({ triggers }: WorkflowEntry): string | undefined {
  const next = Math.min(...(triggers?.list.flatMap((view) => view.next ?? []) ?? []));
  return Number.isFinite(next) ? `next ${formatTime(next)}` : undefined;
}

function triggerRows(target: WorkflowTarget, { triggers }: WorkflowEntry): Row[] {
  return (triggers?.list ?? []).map(({ kind, words, next }) => {
    const armed = triggers?.state === 'armed';
    const description = armed && next !== undefined ? `next ${formatTime(next)}` : undefined;
    return {
      ...target,
      label: words,
      tooltip: [words, description].filter(Boolean).join('\n'),
      iconPath: icon(triggerIcons[kind], armed ? undefined : 'disabledForeground'),
      contextValue: `trigger.${kind}`,
    };
  });
}

/** More would push the other workflows out of view. */
const MAX_PROBLEMS_SHOWN = 3;

function workflowRow(workspace: Workspace, entry: WorkflowEntry): Row & WorkflowTarget {
  const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  const target = { root: workspace.folder.uri.fsPath, uri: vscode.Uri.file(entry.file) };
  const errors = errorsOf(entry).length;
  const opens = (errors > 0 || entry.triggers !== undefined) && entry.problems.length <= MAX_PROBLEMS_SHOWN;
  const unloaded = entry.module && entry.module !== 'loaded' ? UNLOADED[entry.module] : undefined;
  const kind = `workflow.${errors ? 'invalid' : entry.module === 'disabled' ? 'disabled' : 'valid'}`;
  const state = errors ? undefined : entry.triggers?.state;
  const firing = state && TRIGGER_STATES[state];
  const look = unloaded ?? (entry.playbook ? { note: firing?.note, icon: icon('notebook') } : firing);
  const contextValue = [kind, state && `triggers.${state}`, hasWebhook(entry) && 'webhook'].filter(Boolean).join(' ');
  const contents = entry.loop
    ? `loop of ${count(entry.loop.phases.length, 'phase')}`
    : entry.playbook
      ? 'playbook'
      : entry.script
        ? 'script'
        : count(entry.stepCount, 'step');
  const size = errors ? count(errors, 'error') : (look?.note ?? nextDue(entry) ?? contents);
  return {
    ...target,
    // The editor remembers a row's expansion by its id, and a file that breaks should open up.
    id: `${target.root} ${entry.file} ${kind} ${state !== undefined}`,
    label: entry.name ?? entry.id,
    description: entry.name === undefined ? size : `${entry.id} · ${size}`,
    tooltip: [entry.description, entry.script?.whenToUse, vscode.workspace.asRelativePath(entry.file)]
      .filter(Boolean)
      .join('\n'),
    iconPath: errors
      ? PROBLEM_ICONS.error
      : (look?.icon ?? icon(entry.loop ? 'issue-reopened' : entry.script ? 'run-all' : 'type-hierarchy-sub')),
    contextValue,
    command: { title: 'Open', command: 'baton.openCanvas', arguments: [target] },
    collapsibleState: opens ? Expanded : entry.problems.length > 0 ? Collapsed : None,
    children: () => [
      ...triggerRows(target, entry),
      ...entry.problems.map((problem) => problemRow(target.uri, problem)),
    ],
  };
}

export function registerWorkflowsView({ workflows }: Services): vscode.Disposable {
  const view = createTree('baton.workflows', workflows.onDidChange, async () =>
    byFolder(
      (await workflows.all()).map(({ workspace, items, error }) => ({
        workspace,
        rows: error ? [errorRow(error)] : items.map((entry) => workflowRow(workspace, entry)),
      })),
    ),
  );
  const following = workflows.onDidChange(async () => {
    const files = (await workflows.all()).flatMap(({ items }) => items.map(({ file }) => vscode.Uri.file(file).fsPath));
    view.description = vscode.workspace.isTrusted ? undefined : 'Restricted Mode';
    await vscode.commands.executeCommand('setContext', 'baton.files', files);
  });
  return vscode.Disposable.from(view, following);
}
