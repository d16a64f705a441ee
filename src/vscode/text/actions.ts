import * as vscode from 'vscode';
import { promptTextsOf } from '../../model/workflow/prompt-files.ts';
import type { WorkflowTarget } from '../commands/workflow-target.ts';
import type { Services } from '../services.ts';
import { unsavedPrompts } from './prompt-files.ts';
import { editOf, listedAt, rangeIn, workflowText } from './workflow-text.ts';

export function actions(
  services: Services,
): vscode.RenameProvider & vscode.CodeActionProvider & vscode.CodeLensProvider {
  return {
    async prepareRename(document, position) {
      const span = await (await workflowText(services, document))?.ask('renameSpan', document.offsetAt(position));
      return span && rangeIn(document, span);
    },

    async provideRenameEdits(document, position, to) {
      const text = await workflowText(services, document);
      if (!text) return undefined;
      const { files } = await text.workspace.app.check(text.entry.file, document.getText(), unsavedPrompts(text.entry));
      return editOf(document, await text.ask('rename', document.offsetAt(position), to, promptTextsOf(files)));
    },

    async provideCodeActions(document, range, context) {
      const ours = context.diagnostics.filter(({ source }) => source === 'Baton');
      if (ours.length === 0) return undefined;
      const whole = ours.reduce<vscode.Range>((union, diagnostic) => union.union(diagnostic.range), range);
      const span = { start: document.offsetAt(whole.start), end: document.offsetAt(whole.end) };
      const text = await workflowText(services, document);
      const checked = await text?.workspace.app.check(text.entry.file, document.getText());
      const fixes = await text?.ask('quickFixes', span, checked?.problems);
      return fixes?.map(({ title, problem, edits }, index) =>
        Object.assign(new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix), {
          edit: editOf(document, edits),
          diagnostics: ours.filter((diagnostic) => document.offsetAt(diagnostic.range.start) === problem),
          isPreferred: fixes[index - 1]?.problem !== problem,
        }),
      );
    },

    onDidChangeCodeLenses: services.workflows.onDidChange,

    async provideCodeLenses(document) {
      const listed = await listedAt(services, document.uri);
      if (!listed) return undefined;
      const target: WorkflowTarget = { root: listed.workspace.folder.uri.fsPath, uri: document.uri };
      return [
        ...(vscode.workspace.isTrusted ? [{ title: '$(play) Run', command: 'baton.run' }] : []),
        { title: '$(type-hierarchy) Open Canvas', command: 'baton.openCanvas' },
      ].map((command) => new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), { ...command, arguments: [target] }));
    },
  };
}
