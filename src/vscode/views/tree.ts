import * as vscode from 'vscode';
import type { Workspace } from '../workspaces.ts';

/** A tree item that knows its children. It is also what its menus' commands are given. */
export interface Row extends vscode.TreeItem {
  children?: () => Row[] | Promise<Row[]>;
}

export function icon(name: string, colour?: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, colour === undefined ? undefined : new vscode.ThemeColor(colour));
}

export function errorRow(message: string): Row {
  return { label: message, tooltip: message, iconPath: icon('error', 'problemsErrorIcon.foreground') };
}

/** With several folders, each one that has rows heads its own. */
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
export function createTree(id: string, changed: vscode.Event<void>, roots: () => Promise<Row[]>): vscode.TreeView<Row> {
  let loaded = false;
  return vscode.window.createTreeView<Row>(id, {
    treeDataProvider: {
      onDidChangeTreeData: changed,
      getTreeItem: (row) => row,
      async getChildren(row) {
        if (row) return row.children?.();
        const rows = await roots();
        if (!loaded) void vscode.commands.executeCommand('setContext', `${id}.loaded`, (loaded = true));
        return rows;
      },
    },
  });
}
