import * as vscode from 'vscode';
import type { Services } from '../services.ts';
import { registerSinglePage } from '../ui/single-page.ts';
import { connectPage } from '../ui/webview.ts';
import { pageCalls } from './page-calls.ts';
import { playbookList } from './playbook-list.ts';
import type { PlaybooksHost, PlaybooksPage } from './protocol.ts';
import { readinessChecks } from './readiness.ts';

/** Keeps a panel's page up to date while it is visible. Changes are coalesced: one list is read at a time. */
function serve(services: Services, panel: vscode.WebviewPanel): vscode.Disposable {
  const readiness = readinessChecks(update);
  let queue = Promise.resolve();
  let queued = false;
  let visible = panel.visible;
  let sent: string | undefined;

  function update(): void {
    if (queued || !visible) return;
    queued = true;
    queue = queue.then(async () => {
      queued = false;
      const list = await playbookList(services.workspaces.all(), readiness.lacksOf);
      if (sent !== (sent = JSON.stringify(list)) && !connection.page.$closed) void connection.page.listed(list);
    });
  }

  function checkAgain(): void {
    readiness.outdate();
    update();
  }

  function ready(): void {
    sent = undefined;
    update();
  }

  const host = { ...pageCalls(services), checkAgain, ready };
  const connection = connectPage<PlaybooksPage, PlaybooksHost>(panel.webview, host, ['listed']);
  return vscode.Disposable.from(
    connection,
    services.workspaces.onDidChange(update),
    vscode.workspace.onDidGrantWorkspaceTrust(update),
    panel.onDidChangeViewState(() => {
      if (visible !== (visible = panel.visible)) checkAgain();
    }),
  );
}

export function registerPlaybooksPage(services: Services, context: vscode.ExtensionContext): vscode.Disposable {
  return registerSinglePage(context, {
    name: 'playbooks',
    title: 'Playbooks',
    serve: (panel) => serve(services, panel),
  });
}
