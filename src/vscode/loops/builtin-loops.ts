import * as vscode from 'vscode';
import type { WorkflowEntry } from '../../app/api.ts';
import { loopIdOf } from '../../model/steps/loop.ts';
import type { Workspace } from '../engine/workspaces.ts';

/** A built-in loop has no file, so it is shown on a read-only document of this scheme. */
const LOOP_SCHEME = 'baton-loop';

interface Builtin {
  root: string;
  workflowId: string;
}

export function builtinAt({ scheme, query }: vscode.Uri): Builtin | undefined {
  return scheme === LOOP_SCHEME ? (JSON.parse(query) as Builtin) : undefined;
}

export function uriOf({ folder }: Workspace, { id, file }: WorkflowEntry): vscode.Uri {
  if (file) return vscode.Uri.file(file);
  const query = JSON.stringify({ root: folder.uri.fsPath, workflowId: id } satisfies Builtin);
  return vscode.Uri.from({ scheme: LOOP_SCHEME, path: `/${id}.yaml`, query });
}

/** The id or path by which the app knows a document's workflow. */
export const workflowAt = (uri: vscode.Uri): string => builtinAt(uri)?.workflowId ?? uri.fsPath;

/** Checks a document, or `text` in its place. */
export async function entryAt(app: Workspace['app'], uri: vscode.Uri, text?: string): Promise<WorkflowEntry> {
  const builtin = builtinAt(uri);
  const entry = builtin && (await app.loops()).find(({ id }) => id === builtin.workflowId);
  return entry ?? app.check(uri.fsPath, text);
}

export function registerBuiltinLoops(): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(LOOP_SCHEME, {
    async provideTextDocumentContent(uri) {
      const { loopTexts } = await import('../../builtin/loop-texts.ts');
      return loopTexts[loopIdOf(builtinAt(uri)!.workflowId)];
    },
  });
}
