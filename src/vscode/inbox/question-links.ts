import { basename } from 'node:path';
import * as vscode from 'vscode';
import { BatonError } from '../../model/errors.ts';
import { stepKeyOf } from '../../model/run/keys.ts';
import { questionAt } from '../../model/run/question-link.ts';
import { shortId } from '../../model/run/summary.ts';
import type { Services } from '../services.ts';
import { plain } from '../ui/plain-text.ts';
import { reportError } from '../ui/report-error.ts';
import { idOf } from './questions.ts';

/** Anyone can write a link, so its folder opens only once the person has read which it is. */
async function offerFolder(root: string, runId: string): Promise<void> {
  const message = plain(`Run ${shortId(runId)} is not in this window. Open the folder ${basename(root)}?`);
  if (await vscode.window.showInformationMessage(message, { modal: true, detail: root }, 'Open Folder'))
    await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(root), { forceNewWindow: true });
}

async function show({ workspaces, canvas }: Services, { path }: vscode.Uri): Promise<void> {
  const linked = questionAt(path);
  if (!linked)
    throw new BatonError('bad-link', 'This link is cut short or not one of Baton. Look in the Inbox instead.');
  const { root, runId, key } = linked;
  for (const workspace of workspaces.all()) {
    const run = await workspace.app.run(runId).catch((error: unknown) => {
      if (error instanceof BatonError && error.code === 'unknown-run') return undefined;
      throw error;
    });
    if (!run) continue;
    const question = run.questions.find((each) => each.key === key);
    if (question) return vscode.commands.executeCommand('baton.showInbox', idOf({ workspace, run, question }));
    void vscode.window.showInformationMessage('That question no longer waits for an answer.');
    return canvas.openRun(workspace, runId, stepKeyOf(key));
  }
  if (workspaces.at(root)) throw new BatonError('unknown-run', `Run ${shortId(runId)} has been deleted.`);
  await offerFolder(root, runId);
}

/** Opens `inputs.wait.link`. A link only ever shows a question, and never answers it. */
export function registerQuestionLinks(services: Services): vscode.Disposable {
  return vscode.window.registerUriHandler({
    handleUri: (uri) => show(services, uri).catch((error: unknown) => reportError(services.log, error)),
  });
}
