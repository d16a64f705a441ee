import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';
import type { FieldAddress } from '../../language/assist/step-field.ts';
import type { FieldOptions } from '../../model/steps/fields.ts';

export const FIELD_SCHEME = 'baton-field';
/** The command that takes a workflow's URI and an `OpenField`. */
export const OPEN_FIELD = 'baton.openField';

/** VS Code takes the language from these. */
const EXTENSIONS: Record<string, string> = { shell: 'sh', prose: 'md', javascript: 'js' };

/** A field to open in an editor of its own. */
export interface OpenField extends FieldAddress, Pick<FieldOptions, 'editor' | 'template'> {}

export function fieldAt(uri: vscode.Uri): OpenField & { file: vscode.Uri } {
  const { file, ...field } = JSON.parse(uri.query) as OpenField & { file: string };
  return { ...field, file: vscode.Uri.parse(file) };
}

/** Each call gives another URI: an editor belongs to its step, and the step's id may pass to another. */
export function newFieldUri(file: vscode.Uri, { ids, place, editor, template }: OpenField): vscode.Uri {
  const name = [ids.at(-1), ...place].join('.').replaceAll('/', '-');
  return vscode.Uri.from({
    scheme: FIELD_SCHEME,
    path: `/${name}.${EXTENSIONS[editor ?? ''] ?? 'txt'}`,
    query: JSON.stringify({ ids, place, editor, template, file: file.toString(), key: randomUUID() }),
  });
}

/** The tabs that show a field, in view or not. */
export function fieldTabs(): { uri: vscode.Uri; viewColumn: vscode.ViewColumn }[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs, viewColumn }) =>
    tabs.flatMap(({ input }) =>
      input instanceof vscode.TabInputText && input.uri.scheme === FIELD_SCHEME ? { uri: input.uri, viewColumn } : [],
    ),
  );
}
