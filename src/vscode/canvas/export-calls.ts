import path from 'node:path';
import * as vscode from 'vscode';
import { plain } from '../ui/plain-text.ts';
import type { CanvasHost, ExportFormat } from './protocol.ts';

const FORMATS: (vscode.QuickPickItem & { format: ExportFormat })[] = [
  { format: 'svg', label: '$(file-media) SVG', description: 'A picture of the graph as it is laid out' },
  { format: 'mermaid', label: '$(markdown) Mermaid', description: 'Text to paste into a README or a pull request' },
];

async function showMermaid(text: string): Promise<void> {
  const content = `\`\`\`mermaid\n${text}\n\`\`\`\n`;
  const document = await vscode.workspace.openTextDocument({ language: 'markdown', content });
  await vscode.window.showTextDocument(document, vscode.ViewColumn.Beside);
}

async function saveSvg(workflow: vscode.Uri, text: string): Promise<void> {
  const folder = vscode.workspace.getWorkspaceFolder(workflow)?.uri ?? vscode.Uri.joinPath(workflow, '..');
  const target = await vscode.window.showSaveDialog({
    title: 'Export as SVG',
    defaultUri: vscode.Uri.joinPath(folder, `${path.parse(workflow.fsPath).name}.svg`),
    filters: { SVG: ['svg'] },
  });
  if (!target) return;
  await vscode.workspace.fs.writeFile(target, Buffer.from(text));
  void vscode.window
    .showInformationMessage(plain(`Saved ${vscode.workspace.asRelativePath(target)}.`), 'Open')
    .then((open) => open && vscode.commands.executeCommand('vscode.open', target));
}

export function exportCalls(workflow: vscode.Uri): Pick<CanvasHost, 'chooseExport' | 'exported'> {
  return {
    chooseExport: async () => (await vscode.window.showQuickPick(FORMATS, { placeHolder: 'Export as' }))?.format,
    exported: (format, text) => (format === 'svg' ? saveSvg(workflow, text) : showMermaid(text)),
  };
}
