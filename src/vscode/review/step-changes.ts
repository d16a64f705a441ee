import { posix } from 'node:path';
import * as vscode from 'vscode';
import { sharedNote } from '../../views/checkpoints.ts';
import { workspaceOf } from '../commands/run-commands.ts';
import type { RunTarget, Services } from '../services.ts';
import { plain } from '../ui/plain-text.ts';
import { working } from './kept-work.ts';
import { entryOf } from './review-changes.ts';

/** `step` may name a try or a round. With `path`, only that file is shown. */
export type StepChangesTarget = RunTarget & { step: string; path?: string; previous?: boolean };

export async function showStepChanges(services: Services, target: StepChangesTarget): Promise<void> {
  const { root, runId, step, path, previous } = target;
  const changes = await working(
    'Comparing files',
    workspaceOf(services, target).app.stepChanges(runId, step, { previous }),
  );
  const files = changes.sets.flatMap((set) => set.files);
  const { name, warning } = changes;
  if (files.length === 0) {
    const nothing = previous ? `Both tries of ${name} left the same files.` : `${name} has changed no file.`;
    return void vscode.window.showInformationMessage(plain(warning ?? nothing));
  }
  const one = files.find(({ before, after }) => (after ?? before)!.path === path);
  if (one) {
    const [uri, before, after] = entryOf({ root, runId }, undefined, one);
    const empty = uri.with({ query: '' });
    const title = `${posix.basename(uri.path)} (${name})`;
    return vscode.commands.executeCommand('vscode.diff', before ?? empty, after ?? empty, title);
  }
  const note = warning ?? sharedNote(changes);
  if (note) void vscode.window.showInformationMessage(plain(note));
  const entries = files.map((file) => entryOf({ root, runId }, undefined, file));
  const title = previous ? `${name}: previous try ↔ this try` : `Changes by ${name}`;
  await vscode.commands.executeCommand('vscode.changes', title, entries);
}
