import * as vscode from 'vscode';
import { databaseFaultIn } from '../../model/database-faults.ts';
import { BatonError, messageOf } from '../../model/errors.ts';
import { plain } from './plain-text.ts';

const SHOW_LOG = { title: 'Show Log', command: 'baton.showLog' };
const RELOAD = { title: 'Reload Window', command: 'workbench.action.reloadWindow' };

/** What to offer beside an error, by its code: a button's title and its command. With no button, a toast shows one line. */
const REMEDIES: Record<string, { title: string; command: string }> = {
  untrusted: { title: 'Manage Workspace Trust', command: 'workbench.trust.manage' },
  'invalid-workflow': { title: 'Show Problems', command: 'workbench.actions.view.problems' },
  'opencode-missing': SHOW_LOG,
  'engine-stopped': RELOAD,
  'database-damaged': RELOAD,
  'database-newer': SHOW_LOG,
  'database-locked': SHOW_LOG,
};

export function reportError(log: vscode.LogOutputChannel, error: unknown): void {
  if (error instanceof vscode.CancellationError) return;
  const expected = error instanceof BatonError;
  log.error(error instanceof Error && !expected ? error : messageOf(error));
  // VS Code merges identical notifications, so one cause is always given the same words.
  const known = expected ? (databaseFaultIn(error.message) ?? error) : undefined;
  const remedy = known ? REMEDIES[known.code] : SHOW_LOG;
  void vscode.window
    .showErrorMessage(plain(known?.message ?? messageOf(error)), ...(remedy ? [remedy] : []))
    .then((chosen) => chosen && vscode.commands.executeCommand(chosen.command));
}
