import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { Services } from '../services.ts';
import { actions } from './actions.ts';
import { navigation } from './navigation.ts';
import { suggestions } from './suggestions.ts';

function registerIn(folders: string[], services: Services): vscode.Disposable {
  const { languages } = vscode;
  const named = (glob: string): vscode.DocumentFilter[] =>
    folders.map((folder) => ({ scheme: 'file', pattern: new vscode.RelativePattern(vscode.Uri.file(folder), glob) }));
  const selector = named('*.{yaml,yml,json,jsonc,YAML,YML,JSON,JSONC}');
  const [suggest, navigate, act] = [suggestions(services), navigation(services), actions(services)];
  return vscode.Disposable.from(
    languages.registerCompletionItemProvider(selector, suggest, '.', '{', '[', '"', ' '),
    languages.registerHoverProvider(selector, suggest),
    languages.registerDefinitionProvider(selector, navigate),
    languages.registerReferenceProvider(selector, navigate),
    languages.registerDocumentSymbolProvider(selector, navigate, { label: 'Baton' }),
    languages.registerRenameProvider(selector, act),
    languages.registerCodeActionsProvider(selector, act, { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] }),
    languages.registerCodeLensProvider([...selector, ...named('*.{js,JS}')], act),
  );
}

/** Serves only the folders that hold workflows, so that other YAML and JSON files gain no menu items that do nothing. */
export function registerText(services: Services): vscode.Disposable {
  let served: string[] = [];
  let providers: vscode.Disposable | undefined;

  async function follow(): Promise<void> {
    const files = (await services.workflows.all()).flatMap(({ items }) => items.map(({ file }) => file));
    const folders = [...new Set(files.map((file) => dirname(file)))].sort();
    if (isDeepStrictEqual(folders, served)) return;
    providers?.dispose();
    providers = registerIn((served = folders), services);
  }

  return vscode.Disposable.from(
    services.workflows.onDidChange(() => void follow()),
    { dispose: () => void providers?.dispose() },
  );
}
