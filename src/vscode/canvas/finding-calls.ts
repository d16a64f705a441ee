import * as vscode from 'vscode';
import type { Key } from '../../model/run/keys.ts';
import type { CodeProblem } from '../../model/steps/code-problems.ts';
import type { Workspace } from '../engine/workspaces.ts';
import { openingsAround, problemsOf, worktreeAmong } from '../problems/run-problems.ts';
import type { CanvasHost } from './protocol.ts';

const LISTED = 100;

export function findingCalls(workspace: () => Workspace): Pick<CanvasHost, 'findings' | 'openFinding'> {
  async function read(runId: string, key: Key): Promise<CodeProblem[]> {
    const { app, folder } = workspace();
    const step = await app.step(runId, key);
    const opened = await Promise.all(openingsAround(key).map((opening) => app.step(runId, opening)));
    return step ? problemsOf(step, worktreeAmong(opened) ?? folder.uri.fsPath) : [];
  }
  return {
    async findings(runId, key) {
      const all = await read(runId, key);
      const first = all.slice(0, LISTED).map((one) => ({ ...one, file: vscode.workspace.asRelativePath(one.file) }));
      return { first, total: all.length };
    },
    async openFinding(runId, key, index) {
      const { file, line, column = 1 } = (await read(runId, key))[index]!;
      const selection = new vscode.Range(line - 1, column - 1, line - 1, column - 1);
      await vscode.window.showTextDocument(vscode.Uri.file(file), { selection, viewColumn: vscode.ViewColumn.Beside });
    },
  };
}
