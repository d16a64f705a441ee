import * as vscode from 'vscode';
import { pageHtml } from './webview.ts';

interface SinglePage {
  /** Its bundle. The panel's type is `baton.<name>`, and `baton.show<title>` opens it. */
  name: string;
  title: string;
  serve(panel: vscode.WebviewPanel): vscode.Disposable;
}

/** A page of which a window has one, and the command that shows it. */
export function registerSinglePage({ extensionUri }: vscode.ExtensionContext, page: SinglePage): vscode.Disposable {
  const { name, title } = page;
  const assets = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
  let shown: vscode.WebviewPanel | undefined;

  function adopt(panel: vscode.WebviewPanel): void {
    // VS Code restores a tab only once it becomes visible, and another may have opened by then.
    shown?.dispose();
    shown = panel;
    const serving = page.serve(panel);
    panel.onDidDispose(() => {
      serving.dispose();
      if (shown === panel) shown = undefined;
    });
    panel.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    panel.webview.html = pageHtml(panel.webview, assets, name, title);
  }

  return vscode.Disposable.from(
    vscode.window.registerWebviewPanelSerializer(`baton.${name}`, {
      deserializeWebviewPanel: (panel) => Promise.resolve(adopt(panel)),
    }),
    vscode.commands.registerCommand(`baton.show${title}`, () => {
      if (shown) return shown.reveal();
      const options = { retainContextWhenHidden: true, enableFindWidget: true };
      adopt(vscode.window.createWebviewPanel(`baton.${name}`, title, vscode.ViewColumn.Active, options));
    }),
  );
}
