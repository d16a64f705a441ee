import * as vscode from 'vscode';

/** A draft is shown as a read-only document of this scheme, with the name of its file. */
export const DRAFT_SCHEME = 'baton-draft';

export interface DraftAddress {
  root: string;
  id: string;
  side: 'text' | 'before';
}

export function draftUri(file: string, address: DraftAddress): vscode.Uri {
  return vscode.Uri.file(file).with({ scheme: DRAFT_SCHEME, query: JSON.stringify(address) });
}

export function draftAt({ scheme, query }: vscode.Uri): DraftAddress | undefined {
  return scheme === DRAFT_SCHEME ? (JSON.parse(query) as DraftAddress) : undefined;
}
