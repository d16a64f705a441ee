import * as vscode from 'vscode';
import type { OutlineEntry } from '../../language/assist/outline.ts';
import type { Services } from '../services.ts';
import { uriBeside } from './prompt-files.ts';
import { rangeIn, workflowText } from './workflow-text.ts';

const KINDS = {
  section: vscode.SymbolKind.Module,
  input: vscode.SymbolKind.Variable,
  step: vscode.SymbolKind.Function,
};

function symbolOf(document: vscode.TextDocument, entry: OutlineEntry): vscode.DocumentSymbol {
  const { name, detail, kind, focus, children } = entry;
  const symbol = new vscode.DocumentSymbol(
    name,
    detail,
    KINDS[kind],
    rangeIn(document, entry),
    rangeIn(document, focus),
  );
  return Object.assign(symbol, { children: children.map((child) => symbolOf(document, child)) });
}

export function navigation(
  services: Services,
): vscode.DefinitionProvider & vscode.ReferenceProvider & vscode.DocumentSymbolProvider & vscode.DocumentLinkProvider {
  return {
    async provideDocumentLinks(document) {
      const links = await (await workflowText(services, document))?.ask('promptLinks');
      return links?.map((link) => new vscode.DocumentLink(rangeIn(document, link), uriBeside(document.uri, link.name)));
    },

    async provideDefinition(document, position) {
      const text = await workflowText(services, document);
      const named = await text?.ask('namedAt', document.offsetAt(position));
      if (!text || !named) return undefined;
      const originSelectionRange = rangeIn(document, named);
      if (named.declaration)
        return [{ originSelectionRange, targetUri: document.uri, targetRange: rangeIn(document, named.declaration) }];
      if (named.kind !== 'workflows') return undefined;
      const byId = [text.entry, ...text.others].filter(({ id }) => id === named.name);
      const { files = [] } = byId[0] ? {} : await text.workspace.app.check(text.entry.file, document.getText());
      return [...byId, ...files.filter(({ name }) => name === named.name)].map(({ file }) => ({
        originSelectionRange,
        targetUri: vscode.Uri.file(file),
        targetRange: new vscode.Range(0, 0, 0, 0),
      }));
    },

    async provideReferences(document, position, { includeDeclaration }) {
      const named = await (await workflowText(services, document))?.ask('namedAt', document.offsetAt(position));
      const spans = named && [...(includeDeclaration && named.declaration ? [named.declaration] : []), ...named.uses];
      return spans?.map((span) => new vscode.Location(document.uri, rangeIn(document, span)));
    },

    async provideDocumentSymbols(document) {
      const entries = await (await workflowText(services, document))?.ask('outline');
      return entries?.map((entry) => symbolOf(document, entry));
    },
  };
}
