import { LRUCache } from 'lru-cache';
import * as vscode from 'vscode';
import { messageOf } from '../../model/errors.ts';
import { hasEnded, runStatuses } from '../../model/events.ts';
import type { RunSummary } from '../../model/run.ts';
import type { Listed } from '../listing.ts';
import { count } from '../plain-text.ts';
import { waitingIn } from '../questions.ts';
import type { Services } from '../services.ts';
import { isTriggered } from '../triggers/labels.ts';
import { runRow } from './run-rows.ts';
import { RunSteps } from './run-steps.ts';
import { byFolder, createTree, errorRow, icon, type Row } from './tree.ts';

const PAGE = 50;
/** Only the newest few active runs open by themselves, since each open one is followed. */
const OPEN_RUNS = 3;
const ENDED = runStatuses.filter(hasEnded);

const OLDER: Row = {
  label: 'Show Older Runs',
  iconPath: icon('ellipsis'),
  command: { title: 'Show Older Runs', command: 'baton.showOlderRuns' },
};

/** The runs that have not ended, then the history, a page at a time. */
export function registerRunsView({ activeRuns }: Services): vscode.Disposable {
  const followed = new LRUCache<string, RunSteps>({ max: 50, memoMethod: () => new RunSteps() });
  let limit = PAGE;

  async function rowsOf({ workspace: { app, folder }, items, error }: Listed<RunSummary>): Promise<Row[]> {
    if (error) return [errorRow(error)];
    const history = await app.runs({ statuses: ENDED, limit: limit + 1 });
    // A run may have ended between the two lists.
    const ended = new Set(history.map(({ runId }) => runId));
    const active = items.filter(({ runId }) => !ended.has(runId));
    const rows = [...active, ...history.slice(0, limit)].map((run, index) => {
      const loadSteps = async (): Promise<RunSteps> => {
        const steps = followed.memo(run.runId);
        await steps.catchUp(app, run.runId);
        return steps;
      };
      // A row stays open after its run ends, and triggers make many.
      const opens = index < Math.min(active.length, OPEN_RUNS) && (!isTriggered(run) || run.questions.length > 0);
      return runRow(folder.uri.fsPath, run, loadSteps, opens);
    });
    return history.length > limit ? [...rows, OLDER] : rows;
  }

  const view = createTree('baton.runs', activeRuns.onDidChange, async () => {
    const groups = (await activeRuns.all()).map(async (list) => ({
      workspace: list.workspace,
      rows: await rowsOf(list).catch((error: unknown) => [errorRow(messageOf(error))]),
    }));
    return byFolder(await Promise.all(groups));
  });

  return vscode.Disposable.from(
    view,
    activeRuns.onDidChange(async () => {
      const value = waitingIn(await activeRuns.all()).length;
      view.badge = { value, tooltip: value ? `${count(value, 'step')} waiting for you` : '' };
    }),
    vscode.commands.registerCommand('baton.showOlderRuns', () => {
      limit += PAGE;
      activeRuns.refresh();
    }),
  );
}
