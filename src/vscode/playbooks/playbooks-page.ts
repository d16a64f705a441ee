import * as vscode from 'vscode';
import type { Services } from '../services.ts';
import { connectPage, pageHtml } from '../ui/webview.ts';
import { pageCalls } from './page-calls.ts';
import { playbookList } from './playbook-list.ts';
import type { PlaybooksHost, PlaybooksPage } from './protocol.ts';
import { readinessChecks } from './readiness.ts';

const VIEW_TYPE = 'baton.playbooks';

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

/** The Playbooks page, of which a window has one, and `baton.showPlaybooks`. */
export function registerPlaybooksPage(
  services: Services,
  { extensionUri }: vscode.ExtensionContext,
): vscode.Disposable {
  const assets = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
  let shown: vscode.WebviewPanel | undefined;

  function adopt(panel: vscode.WebviewPanel): void {
    // VS Code restores a tab only once it becomes visible, and another may have opened by then.
    shown?.dispose();
    shown = panel;
    const serving = serve(services, panel);
    panel.onDidDispose(() => {
      serving.dispose();
      if (shown === panel) shown = undefined;
    });
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.webview.html = pageHtml(panel.webview, assets, 'playbooks', 'Playbooks');
  }

  return vscode.Disposable.from(
    vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (panel) => Promise.resolve(adopt(panel)),
    }),
    vscode.commands.registerCommand('baton.showPlaybooks', () => {
      if (shown) return shown.reveal();
      const options = { retainContextWhenHidden: true, enableFindWidget: true };
      adopt(vscode.window.createWebviewPanel(VIEW_TYPE, 'Playbooks', vscode.ViewColumn.Active, options));
    }),
  );
}
