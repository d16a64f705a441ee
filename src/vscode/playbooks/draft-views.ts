import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Draft } from '../../app/playbooks/api.ts';
import { BatonError } from '../../model/errors.ts';
import { VIEW_TYPE } from '../canvas/canvas-editor.ts';
import type { Workspace } from '../engine/workspaces.ts';
import type { Services } from '../services.ts';
import { reportError } from '../ui/report-error.ts';
import { DRAFT_SCHEME, draftAt, draftUri, type DraftAddress } from './draft-uri.ts';

const { executeCommand } = vscode.commands;

function draftIn({ input }: vscode.Tab): DraftAddress | undefined {
  if (input instanceof vscode.TabInputTextDiff) return draftAt(input.modified);
  return input instanceof vscode.TabInputCustom || input instanceof vscode.TabInputText
    ? draftAt(input.uri)
    : undefined;
}

const tabsWhere = (fits: (address: DraftAddress) => boolean): vscode.Tab[] =>
  vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .filter((tab) => {
      const address = draftIn(tab);
      return address && fits(address);
    });

/** The person is typing in the chat, so nothing here takes the focus or covers the chat. */
function besideChat(): vscode.TextDocumentShowOptions {
  const { activeTabGroup, all } = vscode.window.tabGroups;
  const chat = [activeTabGroup, ...all].find(({ activeTab }) => activeTab?.input instanceof vscode.TabInputTerminal);
  return { viewColumn: chat ? chat.viewColumn + 1 : vscode.ViewColumn.Beside, preserveFocus: true, preview: false };
}

async function show(root: string, { id, file, before }: Draft): Promise<void> {
  // A diff gets a language of its own, whose lines wrap, so that no change lies out of sight.
  const name = before === undefined ? file : `${file}.baton-draft`;
  const side = (side: DraftAddress['side']): vscode.Uri => draftUri(name, { root, id, side });
  if (before === undefined) await executeCommand('vscode.openWith', side('text'), VIEW_TYPE, besideChat());
  else await executeCommand('vscode.diff', side('before'), side('text'), `${basename(file)} (Draft)`, besideChat());
}

/** Replaces a draft's tab with its file, if the draft was saved and is still open. */
async function replaceWithFile({ id, file, text }: Draft): Promise<void> {
  const [tab] = tabsWhere((address) => address.id === id);
  if (!tab || (await readFile(file, 'utf8').catch(() => undefined)) !== text) return;
  const options = { ...besideChat(), viewColumn: tab.group.viewColumn };
  await executeCommand('vscode.openWith', vscode.Uri.file(file), VIEW_TYPE, options);
}

/** Shows each draft once, when it is previewed, and closes it when it can no longer be saved. */
export function registerDraftViews({ workspaces, log }: Services): vscode.Disposable {
  const known = new WeakMap<Workspace, Draft[]>();
  const expiries = new Map<Workspace, NodeJS.Timeout>();
  let queue = Promise.resolve();

  async function follow(workspace: Workspace): Promise<void> {
    const root = workspace.folder.uri.fsPath;
    const [earlier, live] = [known.get(workspace) ?? [], await workspace.app.drafts()];
    const among = (drafts: Draft[], id: string): boolean => drafts.some((draft) => draft.id === id);
    known.set(workspace, live);
    // New drafts open before old ones close, or the column would close and open again.
    for (const draft of live) if (!among(earlier, draft.id)) await show(root, draft);
    for (const draft of earlier) if (!among(live, draft.id)) await replaceWithFile(draft);
    const over = tabsWhere((address) => address.root === root && !among(live, address.id));
    await vscode.window.tabGroups.close(over, true);
    clearTimeout(expiries.get(workspace));
    if (live[0]) expiries.set(workspace, setTimeout(enqueueFollow, live[0].expiresAt - Date.now(), workspace));
  }

  function enqueueFollow(workspace: Workspace): void {
    queue = queue.then(() => follow(workspace)).catch((error: unknown) => reportError(log, error));
  }

  // A reload restores tabs, whose drafts may have expired.
  for (const workspace of workspaces.all())
    if (tabsWhere(({ root }) => root === workspace.folder.uri.fsPath).length > 0) enqueueFollow(workspace);

  return vscode.Disposable.from(
    { dispose: () => expiries.forEach((timer) => clearTimeout(timer)) },
    workspaces.onDidChange(({ workspace, change }) => change.type === 'drafts' && enqueueFollow(workspace)),
    vscode.workspace.registerTextDocumentContentProvider(DRAFT_SCHEME, {
      async provideTextDocumentContent(uri) {
        const { root, id, side } = draftAt(uri)!;
        const draft = (await workspaces.at(root)?.app.drafts())?.find((each) => each.id === id);
        if (!draft) throw new BatonError('unknown-draft', 'This draft was saved, replaced or left too long.');
        return draft[side];
      },
    }),
  );
}
