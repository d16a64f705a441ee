import * as vscode from 'vscode';
import { PLAYBOOK_STEP } from '../../model/workflow/playbook.ts';
import { openLink } from '../canvas/view-calls.ts';
import { openChat } from '../commands/open-session.ts';
import { readyWorkflow } from '../commands/ready-workflow.ts';
import { noFolder } from '../commands/workflow-target.ts';
import type { Workspace } from '../engine/workspaces.ts';
import type { Services } from '../services.ts';
import { reportError } from '../ui/report-error.ts';
import { cardCommands, pageCommands, type PlaybookPlace, type PlaybooksHost } from './protocol.ts';

/** What the page's buttons do. A failure is shown as a command's is. */
export function pageCalls({ workspaces, canvas, log }: Services): Omit<PlaybooksHost, 'ready' | 'checkAgain'> {
  const { executeCommand } = vscode.commands;
  async function within({ root }: PlaybookPlace, work: (workspace: Workspace) => Promise<unknown>): Promise<void> {
    try {
      const workspace = workspaces.at(root);
      if (!workspace) throw noFolder();
      await work(workspace);
    } catch (error) {
      reportError(log, error);
    }
  }
  return {
    openLink,
    async pageCommand(name) {
      if (pageCommands.includes(name)) await executeCommand(name);
    },
    async cardCommand(name, { root, file }) {
      if (cardCommands.includes(name)) await executeCommand(`baton.${name}`, { root, uri: vscode.Uri.file(file) });
    },
    // Unlike the command, this stays on the page, where the result will be.
    run: (place, { worktree, background }) =>
      within(place, async (workspace) => {
        await readyWorkflow(workspace, vscode.Uri.file(place.file));
        await workspace.app.start({ workflow: place.file, worktree, background, source: 'editor' });
      }),
    archive: (place, archived) => within(place, ({ app }) => app.archive(place.id, archived)),
    openSetupChat: (place) =>
      within(place, ({ app }) => openChat(`Setup: ${place.id}`, () => app.setupChatCommand(place.id))),
    openRun: (place, runId) =>
      within(place, ({ app }) => openChat(place.id, () => app.sessionCommand(runId, PLAYBOOK_STEP))),
    showRun: (place, runId) => within(place, (workspace) => canvas.openRun(workspace, runId)),
  };
}
