import * as vscode from 'vscode';
import { isRead } from '../../views/reading-time.ts';

/** Escape cancels the command that asked. */
export async function pickOne<Pick extends vscode.QuickPickItem>(
  picks: Pick[],
  options: vscode.QuickPickOptions,
): Promise<Pick> {
  const picked = await vscode.window.showQuickPick(picks, { matchOnDescription: true, ...options });
  if (!picked) throw new vscode.CancellationError();
  return picked;
}

/** For a pick that cannot be taken back. It opens again if a held or doubled Enter accepts it unread. */
export async function pickOnceRead<Pick extends vscode.QuickPickItem>(
  picks: Pick[],
  options: vscode.QuickPickOptions,
): Promise<Pick> {
  for (;;) {
    const shownAt = performance.now();
    const picked = await pickOne(picks, options);
    if (isRead(shownAt)) return picked;
  }
}
