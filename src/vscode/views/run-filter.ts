import * as vscode from 'vscode';
import { runStatuses, type RunStatus } from '../../model/run/events.ts';
import { statusWords } from '../../views/labels.ts';
import type { Services } from '../services.ts';
import { plain } from '../ui/plain-text.ts';
import { statusIcons } from '../ui/run-labels.ts';

export interface RunFilter {
  workflowId?: string;
  status?: RunStatus;
}

/** Empty where nothing is filtered. */
export function describeFilter({ workflowId, status }: RunFilter): string {
  return [workflowId, status && statusWords[status]].filter(Boolean).join(' · ');
}

/** A pick sets the status or the workflow and keeps the other. Picking what is set clears it. */
export async function pickFilter({ workflows, workspaces }: Services, now: RunFilter): Promise<RunFilter | undefined> {
  const files = (await workflows.all()).flatMap(({ items }) => items.map(({ id }) => id));
  // A workflow whose file is gone still has runs.
  const recent = (await Promise.all(workspaces.all().map(({ app }) => app.runs()))).flat();
  const ids = [...new Set([...files, ...recent.map(({ workflowId }) => workflowId)])].sort();
  const pick = (
    name: keyof RunFilter,
    value: string,
    label: string,
    icon: string,
  ): vscode.QuickPickItem & { filter: RunFilter } => ({
    label: plain(label),
    description: now[name] === value ? 'in the filter: choose it to take it out' : undefined,
    iconPath: new vscode.ThemeIcon(now[name] === value ? 'check' : icon.replace('~spin', '')),
    filter: { ...now, [name]: now[name] === value ? undefined : value },
  });
  const kind = vscode.QuickPickItemKind.Separator;
  const picks = [
    { label: 'Status', kind, filter: now },
    ...runStatuses.map((status) => pick('status', status, statusWords[status], statusIcons[status].icon)),
    { label: 'Workflow', kind, filter: now },
    ...ids.map((id) => pick('workflowId', id, id, 'type-hierarchy-sub')),
  ];
  const placeHolder = 'Show only the runs with this status, or of this workflow';
  return (await vscode.window.showQuickPick(picks, { title: 'Filter Runs', placeHolder }))?.filter;
}
