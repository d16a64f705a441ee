import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import { databaseFaultIn } from '../../model/database-faults.ts';
import { messageOf } from '../../model/errors.ts';
import type { Workspace } from '../engine/workspaces.ts';
import { ShownRows } from './shown-rows.ts';

/** The least time between two updates of a view, in milliseconds. */
const PAUSE = 200;

/** A tree item that knows its children. It is also what its menus' commands are given. */
export interface Row extends vscode.TreeItem {
  children?: () => Row[] | Promise<Row[]>;
  /** Nothing inside it will change any more. */
  final?: boolean;
}

/** Whether a command was given a row, by one of its buttons or menus. */
export const isRow = (argument: object): boolean => 'contextValue' in argument;

export function icon(name: string, colour?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, colour === undefined ? undefined : new vscode.ThemeColor(colour));
}

export function errorRow(message: string): Row {
  const label = databaseFaultIn(message)?.message ?? message;
  return { label, tooltip: message, iconPath: icon('error', 'problemsErrorIcon.foreground') };
}

/** With several folders, rows are grouped under a heading for each folder that has any. */
export function byFolder(groups: { workspace: Workspace; rows: Row[] }[]): Row[] {
  if (groups.length === 1) return groups[0]!.rows;
  return groups
    .filter(({ rows }) => rows.length > 0)
    .map(({ workspace: { folder }, rows }) => ({
      id: folder.uri.toString(),
      label: folder.name,
      iconPath: icon('root-folder'),
      collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
      children: () => rows,
    }));
}

/** Sets the context key `<id>.loaded` once there is an answer, so that no welcome text shows before it. */
export function createTree(
  id: string,
  changed: vscode.Event<void>,
  roots: () => Promise<Row[]>,
  options?: { canSelectMany?: boolean; showCollapseAll?: boolean },
): vscode.TreeView<Row> {
  const redraw = new vscode.EventEmitter<Row[] | undefined>();
  const shown = new ShownRows<Row>(async (parent) => {
    try {
      return (await (parent ? parent.children?.() : roots())) ?? [];
    } catch (error) {
      return [errorRow(messageOf(error))];
    }
  });
  let [loaded, behind, updating] = [false, false, false];
  const view = vscode.window.createTreeView<Row>(id, {
    ...options,
    treeDataProvider: {
      onDidChangeTreeData: redraw.event,
      getTreeItem: (row) => row,
      async getChildren(row) {
        const rows = await shown.childrenOf(row);
        if (!loaded) void vscode.commands.executeCommand('setContext', `${id}.loaded`, (loaded = true));
        return rows;
      },
    },
  });

  async function catchUp(): Promise<void> {
    if (updating) return;
    updating = true;
    while (behind && view.visible) {
      behind = false;
      const stale = await shown.update();
      if (stale.length > 0) redraw.fire(stale.every((row) => row !== undefined) ? stale : undefined);
      await delay(PAUSE);
    }
    updating = false;
  }

  view.onDidChangeVisibility(catchUp);
  changed(() => {
    behind = true;
    void catchUp();
  });
  return view;
}
