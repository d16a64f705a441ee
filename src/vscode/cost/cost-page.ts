import * as vscode from 'vscode';
import { sumOfReports } from '../../model/history/totals.ts';
import type { Services } from '../services.ts';
import { registerSinglePage } from '../ui/single-page.ts';
import { connectPage } from '../ui/webview.ts';
import type { CostHost, CostPage } from './protocol.ts';

/** A run that works changes many times a second. */
const PAUSE_MS = 1500;

function serve({ workspaces }: Services, panel: vscode.WebviewPanel): vscode.Disposable {
  const host: CostHost = {
    report: async (query) => sumOfReports(await Promise.all(workspaces.all().map(({ app }) => app.cost(query))), query),
    searchRuns: async ({ search, workflowId }) =>
      vscode.commands.executeCommand('baton.searchRuns', undefined, { search, workflowId }),
  };
  const connection = connectPage<CostPage, CostHost>(panel.webview, host, ['outdated']);
  let timer: NodeJS.Timeout | undefined;
  function outdate(): void {
    if (!panel.visible) return;
    timer ??= setTimeout(() => {
      timer = undefined;
      void connection.page.outdated();
    }, PAUSE_MS);
  }
  return vscode.Disposable.from(
    { dispose: () => clearTimeout(timer) },
    connection,
    workspaces.onDidChange(({ change }) => change.type === 'runs' && outdate()),
    panel.onDidChangeViewState(outdate),
  );
}

export function registerCostPage(services: Services, context: vscode.ExtensionContext): vscode.Disposable {
  return registerSinglePage(context, { name: 'cost', title: 'Cost', serve: (panel) => serve(services, panel) });
}
