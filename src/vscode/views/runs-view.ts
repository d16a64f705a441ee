import * as vscode from 'vscode';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../../model/errors.ts';
import type { RunSummary } from '../../model/run/summary.ts';
import { RunTree } from '../../views/run-tree.ts';
import { ENDED } from '../commands/run-commands.ts';
import type { Listed } from '../engine/listing.ts';
import { waitingBadge, waitingIn } from '../inbox/questions.ts';
import type { Services } from '../services.ts';
import { isTriggered } from '../triggers/labels.ts';
import { foldedHistory } from './fold-runs.ts';
import { inputRows } from './input-rows.ts';
import { describeFilter, pickFilter, type RunFilter } from './run-filter.ts';
import { earlierRow, runRow } from './run-rows.ts';
import { byFolder, createTree, errorRow, icon, type Row } from './tree.ts';

const PAGE = 50;
/** Only the first few active runs are expanded by default, since each expanded one is read as it changes. */
const OPEN_RUNS = 3;
/** A killed process sends no event, so stranded runs are polled for this often, in milliseconds. */
const RECHECK = 15_000;

const OLDER: Row = {
  label: 'Show Older Runs',
  iconPath: icon('ellipsis'),
  command: { title: 'Show Older Runs', command: 'baton.showOlderRuns' },
};

function urgency({ questions, status }: RunSummary): number {
  return questions.length > 0 ? 2 : Number(status !== 'pending');
}

/** The runs that wait for a person, then the others that have not ended, then the history, a page at a time. */
export function registerRunsView(services: Services): vscode.Disposable {
  const { activeRuns } = services;
  const followed = new LRUCache<string, RunTree>({ max: 50, memoMethod: () => new RunTree() });
  const changed = new vscode.EventEmitter<void>();
  let limit = PAGE;
  let filter: RunFilter = {};

  async function rowsOf({ workspace: { app, folder }, items, error }: Listed<RunSummary>): Promise<Row[]> {
    if (error) return [errorRow(error)];
    const { workflowId, status } = filter;
    const statuses = ENDED.filter((one) => one === (status ?? one));
    const { rows: history, more } = await foldedHistory(
      (page) => app.runs({ workflowId, statuses, kept: true, ...page }),
      limit,
    );
    // A run may have ended between the two lists.
    const ended = new Set(history.flatMap(({ run, earlier }) => [run, ...earlier]).map(({ runId }) => runId));
    const active = items
      .filter((run) => !ended.has(run.runId) && run.workflowId === (workflowId ?? run.workflowId))
      .filter((run) => run.status === (status ?? run.status) || (status === 'suspended' && run.questions.length > 0))
      .sort((one, other) => urgency(other) - urgency(one));
    async function rowOf(run: RunSummary, mayOpen = false): Promise<Row> {
      const loadSteps = async (): Promise<RunTree> => {
        const steps = followed.memo(run.runId);
        await steps.catchUp(app, run.runId);
        return steps;
      };
      // A row stays open after its run ends, and triggers make many.
      const expanded = mayOpen && (!isTriggered(run) || run.questions.length > 0);
      const stranded = run.status === 'running' && (await app.isStranded(run.runId));
      const inputs = (): Promise<Row[]> => inputRows(app, folder.uri.fsPath, run);
      return runRow(folder.uri.fsPath, run, { steps: loadSteps, inputs }, { expanded, stranded });
    }
    const rows = await Promise.all([
      ...active.slice(0, limit).map((run, index) => rowOf(run, index < OPEN_RUNS)),
      ...history.flatMap(({ run, earlier }) => [
        rowOf(run),
        ...(earlier.length > 0 ? [Promise.resolve(earlierRow(folder.uri.fsPath, earlier, rowOf))] : []),
      ]),
    ]);
    return more || active.length > limit ? [...rows, OLDER] : rows;
  }

  async function roots(): Promise<Row[]> {
    const groups = (await activeRuns.all()).map(async (list) => ({
      workspace: list.workspace,
      rows: await rowsOf(list).catch((error: unknown) => [errorRow(messageOf(error))]),
    }));
    return byFolder(await Promise.all(groups));
  }

  const view = createTree('baton.runs', changed.event, roots, { canSelectMany: true, showCollapseAll: true });

  async function setFilter(next: RunFilter): Promise<void> {
    [filter, limit] = [next, PAGE];
    view.description = describeFilter(filter);
    changed.fire();
    await vscode.commands.executeCommand('setContext', 'baton.runs.filtered', view.description !== '');
  }

  // The Inbox is a webview, which can have no badge until it is first opened.
  async function showBadge(): Promise<void> {
    view.badge = waitingBadge(waitingIn(await activeRuns.all()).length);
  }

  const timer = setInterval(() => changed.fire(), RECHECK);
  return vscode.Disposable.from(
    { dispose: () => clearInterval(timer) },
    view,
    changed,
    activeRuns.onDidChange(() => changed.fire()),
    activeRuns.onDidChange(showBadge),
    vscode.commands.registerCommand('baton.showOlderRuns', () => {
      limit += PAGE;
      changed.fire();
    }),
    vscode.commands.registerCommand('baton.filterRuns', async () => {
      const picked = await pickFilter(services, filter);
      if (!picked) return;
      await setFilter(picked);
      if (!view.visible) await vscode.commands.executeCommand('baton.runs.focus');
    }),
    vscode.commands.registerCommand('baton.clearRunFilter', () => setFilter({})),
  );
}
