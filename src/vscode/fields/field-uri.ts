import * as vscode from 'vscode';
import type { FieldAddress } from '../../language/assist/step-field.ts';
import type { FieldOptions } from '../../model/steps/fields.ts';

export const FIELD_SCHEME = 'baton-field';

/** VS Code takes the language from these. */
const EXTENSIONS: Record<string, string> = { shell: 'sh', prose: 'md', javascript: 'js' };

/** A field to open in an editor of its own. */
export interface OpenField extends FieldAddress, Pick<FieldOptions, 'editor' | 'template'> {}

export function fieldAt(uri: vscode.Uri): OpenField & { file: vscode.Uri } {
  const { file, ...field } = JSON.parse(uri.query) as OpenField & { file: string };
  return { ...field, file: vscode.Uri.parse(file) };
}

/** Goes to the editor that shows the field, or opens one beside the active editor. */
export async function showField(file: vscode.Uri, field: OpenField): Promise<void> {
  const name = [field.ids.at(-1), ...field.place].join('.').replaceAll('/', '-');
  const path = `/${name}.${EXTENSIONS[field.editor ?? ''] ?? 'txt'}`;
  const uri = vscode.Uri.from({
    scheme: FIELD_SCHEME,
    path,
    query: JSON.stringify({ ...field, file: file.toString() }),
  });
  const shown = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri.toString());
  await vscode.window.showTextDocument(uri, {
    viewColumn: shown?.viewColumn ?? vscode.ViewColumn.Beside,
    preview: false,
  });
}
