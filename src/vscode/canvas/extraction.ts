import { posix } from 'node:path';
import * as vscode from 'vscode';
import type { Change } from '../../language/edit/edits-for.ts';
import type { TextEdit } from '../../language/edit/text/source.ts';
import { editOf } from '../text/workflow-text.ts';

/** Edits a document and makes a workflow's file beside it. They are one edit, so one undo takes both back. */
export function applyAndCreate(
  document: vscode.TextDocument,
  edits: TextEdit[],
  { id, text }: NonNullable<Change['created']>,
): Thenable<boolean> {
  const edit = editOf(document, edits);
  const file = vscode.Uri.joinPath(document.uri, '..', id + posix.extname(document.uri.path));
  edit.createFile(file, { contents: Buffer.from(text) });
  return vscode.workspace.applyEdit(edit);
}
