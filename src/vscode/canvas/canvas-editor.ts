import * as vscode from 'vscode';
import type { Workspaces } from '../engine/workspaces.ts';
import { registerBuiltinLoops } from '../loops/builtin-loops.ts';
import { DRAFT_SCHEME } from '../playbooks/draft-uri.ts';
import type { Canvas } from '../services.ts';
import { pageHtml } from '../ui/webview.ts';
import { CanvasPanel } from './canvas-panel.ts';
import { textOf } from './code-snapshots.ts';
import { handBackHeldTyping } from './held-typing.ts';
import { homeOf, runAt, RUN_SCHEME } from './past-runs.ts';
import type { Focus } from './protocol.ts';
import { workspaceOf } from './run-calls.ts';

export const VIEW_TYPE = 'baton.canvas';

function canvasFile(tab: vscode.Tab | undefined): vscode.Uri | undefined {
  const input = tab?.input;
  return input instanceof vscode.TabInputCustom && input.viewType === VIEW_TYPE ? input.uri : undefined;
}

function columnOf(uri: vscode.Uri): vscode.ViewColumn | undefined {
  const shows = (tab: vscode.Tab): boolean => canvasFile(tab)?.toString() === uri.toString();
  return vscode.window.tabGroups.all.find(({ tabs }) => tabs.some(shows))?.viewColumn;
}

export function registerCanvas(context: vscode.ExtensionContext, workspaces: Workspaces): Canvas {
  const assets = vscode.Uri.joinPath(context.extensionUri, 'dist', 'webview');
  const panels = new Map<string, CanvasPanel>();
  /** The focus that was requested for each file, kept until its panel exists. */
  const wanted = new Map<string, Focus>();

  function deliver(file: string): void {
    const [panel, focus] = [panels.get(file), wanted.get(file)];
    if (!panel || !focus) return;
    wanted.delete(file);
    panel.focus(focus);
  }

  const registration = vscode.window.registerCustomEditorProvider(
    VIEW_TYPE,
    {
      resolveCustomTextEditor(document: vscode.TextDocument, view: vscode.WebviewPanel): void {
        const file = document.uri.toString();
        const panel = new CanvasPanel(document, view, workspaces, context.workspaceState);
        panels.set(file, panel);
        view.onDidDispose(() => {
          panel.dispose();
          if (panels.get(file) === panel) panels.delete(file);
        });
        view.onDidChangeViewState(() => view.active && panels.set(file, panel));
        view.webview.options = { enableScripts: true, localResourceRoots: [assets] };
        view.webview.html = pageHtml(view.webview, assets, 'main', 'Workflow canvas');
        panel.drawFirst();
        deliver(file);
      },
    },
    { webviewOptions: { retainContextWhenHidden: true } },
  );
  handBackHeldTyping(context.workspaceState);
  const builtins = registerBuiltinLoops();
  const pastTexts = vscode.workspace.registerTextDocumentContentProvider(RUN_SCHEME, {
    provideTextDocumentContent: async (uri) =>
      textOf((await workspaceOf(uri, workspaces).app.run(runAt(uri)!.runId)).workflow),
  });

  return {
    async open(uri, show, column) {
      if (show) wanted.set(uri.toString(), show);
      await vscode.commands.executeCommand('vscode.openWith', uri, VIEW_TYPE, column ?? columnOf(uri));
      deliver(uri.toString());
    },
    async openRun(workspace, runId, stepKey) {
      const run = await workspace.app.run(runId);
      await this.open(await homeOf(workspace, run), { runId: run.runId, stepKey });
    },
    activeUri() {
      const uri = canvasFile(vscode.window.tabGroups.activeTabGroup.activeTab);
      return uri?.scheme === RUN_SCHEME || uri?.scheme === DRAFT_SCHEME ? undefined : uri;
    },
    shows: async (runId) => (await Promise.all([...panels.values()].map((panel) => panel.shows(runId)))).includes(true),
    dispose: () => void vscode.Disposable.from(registration, pastTexts, builtins).dispose(),
  };
}
