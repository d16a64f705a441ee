import * as vscode from 'vscode';
import type { BirpcReturn } from 'birpc';
import { stepKeyOf } from '../../model/run/keys.ts';
import { openLink } from '../canvas/view-calls.ts';
import { workspaceOf } from '../commands/run-commands.ts';
import { offerUndo } from '../review/undo-run.ts';
import type { Services } from '../services.ts';
import { plain } from '../ui/plain-text.ts';
import { connectPage, pageHtml } from '../ui/webview.ts';
import { inboxList } from './inbox-list.ts';
import type { InboxHost, InboxItem, InboxPage } from './protocol.ts';
import { waitingBadge, waitingText } from './questions.ts';
import { sendCardAnswer } from './send-answer.ts';

const VIEW = 'baton.inbox';

function fill(status: vscode.StatusBarItem, items: InboxItem[]): void {
  if (items.length === 0) return status.hide();
  status.text = `$(inbox) ${items.length} waiting`;
  status.accessibilityInformation = { label: `Baton: ${waitingText(items.length)}`, role: 'button' };
  status.tooltip = plain(
    `${waitingText(items.length)}: ${[...new Set(items.map((item) => item.workflowId))].join(', ')}`,
  );
  status.show();
}

export interface Inbox extends vscode.Disposable {
  isVisible(): boolean;
  onDidShow: vscode.Event<void>;
}

/** The view of all that waits for a person, its status bar item, and `baton.showInbox`, which takes an item's id. */
export function registerInbox(services: Services, { extensionUri }: vscode.ExtensionContext): Inbox {
  const assets = vscode.Uri.joinPath(extensionUri, 'dist', 'webview');
  const status = Object.assign(vscode.window.createStatusBarItem('inbox', vscode.StatusBarAlignment.Left), {
    name: 'Baton: Inbox',
    command: 'baton.showInbox',
    backgroundColor: new vscode.ThemeColor('statusBarItem.warningBackground'),
  });
  /** Defined once the page is listening. */
  let page: BirpcReturn<InboxPage, InboxHost> | undefined;
  let shown: vscode.WebviewView | undefined;
  let wanted: { id?: string } | undefined;
  let sent: string | undefined;
  let round = 0;
  let visible = false;
  const showing = new vscode.EventEmitter<void>();

  function setVisible(now: boolean): void {
    visible = now;
    if (now) showing.fire();
  }

  async function update(): Promise<void> {
    const mine = ++round;
    const list = await inboxList(services, page !== undefined);
    if (mine !== round) return;
    fill(status, list.items);
    // Setting a webview's badge to undefined does nothing, but a count of 0 hides it.
    if (shown) shown.badge = waitingBadge(list.items.length) ?? { value: 0, tooltip: '' };
    if (!page) return;
    const text = JSON.stringify(list);
    if (text !== sent) void page.listed(list);
    if (wanted) void page.reveal(wanted);
    [sent, wanted] = [text, undefined];
  }

  function resolveWebviewView(view: vscode.WebviewView): void {
    const { executeCommand } = vscode.commands;
    const host: InboxHost = {
      ready() {
        [page, shown, sent] = [connection.page, view, undefined];
        return update();
      },
      answer: (target, { choice, data }) =>
        sendCardAnswer(workspaceOf(services, target).app, target.runId, { step: target.step, choice, data }).then(
          () => {
            if (choice === 'reject') offerUndo(services, target);
          },
        ),
      sinceAsked: async (target) =>
        view.visible ? workspaceOf(services, target).app.sinceAsked(target.runId, target.step) : undefined,
      openLink,
      showRun: (target) => services.canvas.openRun(workspaceOf(services, target), target.runId, stepKeyOf(target.step)),
      review: async ({ root, runId }) => executeCommand('baton.reviewChanges', { root, runId }),
    };
    const connection = connectPage<InboxPage, InboxHost>(view.webview, host, ['listed', 'reveal']);
    setVisible(view.visible);
    view.onDidChangeVisibility(() => setVisible(view.visible));
    view.onDidDispose(() => {
      setVisible(false);
      if (page === connection.page) page = shown = undefined;
      connection.dispose();
    });
    view.webview.options = { enableScripts: true, localResourceRoots: [assets] };
    view.webview.html = pageHtml(view.webview, assets, 'inbox', 'Inbox');
  }

  const parts = vscode.Disposable.from(
    status,
    showing,
    services.activeRuns.onDidChange(update),
    // The page is retained while hidden, since a half-typed answer may hold a secret and so is never stored.
    vscode.window.registerWebviewViewProvider(
      VIEW,
      { resolveWebviewView },
      { webviewOptions: { retainContextWhenHidden: true } },
    ),
    vscode.commands.registerCommand('baton.showInbox', async (id?: unknown) => {
      await vscode.commands.executeCommand(`${VIEW}.focus`);
      wanted = { id: typeof id === 'string' ? id : undefined };
      await update();
    }),
  );
  return { isVisible: () => visible, onDidShow: showing.event, dispose: () => void parts.dispose() };
}
