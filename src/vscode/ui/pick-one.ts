import * as vscode from 'vscode';

/** Escape cancels the command that asked. */
export async function pickOne<Pick extends vscode.QuickPickItem>(
  picks: Pick[],
  options: vscode.QuickPickOptions,
): Promise<Pick> {
  const picked = await vscode.window.showQuickPick(picks, { matchOnDescription: true, ...options });
  if (!picked) throw new vscode.CancellationError();
  return picked;
}
