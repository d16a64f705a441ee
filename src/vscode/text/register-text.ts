import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { Services } from '../services.ts';
import { actions } from './actions.ts';
import { navigation } from './navigation.ts';
import { promptSuggestions } from './prompt-suggestions.ts';
import { suggestions } from './suggestions.ts';

function registerIn(folders: string[], prompts: string[], services: Services): vscode.Disposable {
  const { languages } = vscode;
  const filter = (folder: string, glob: string): vscode.DocumentFilter => ({
    scheme: 'file',
    pattern: new vscode.RelativePattern(vscode.Uri.file(folder), glob),
  });
  const named = (glob: string): vscode.DocumentFilter[] => folders.map((folder) => filter(folder, glob));
  const selector = named('*.{yaml,yml,json,jsonc,YAML,YML,JSON,JSONC}');
  const inPrompts = prompts.map((folder) => filter(folder, '*.{md,txt,MD,TXT}'));
  const [suggest, navigate, act] = [suggestions(services), navigation(services), actions(services)];
  return vscode.Disposable.from(
    languages.registerCompletionItemProvider(selector, suggest, '.', '{', '[', '"', ' ', '/'),
    languages.registerCompletionItemProvider(inPrompts, promptSuggestions(services), '.', '{'),
    languages.registerDocumentLinkProvider(selector, navigate),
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
  let served: [workflows: string[], prompts: string[]] = [[], []];
  let providers: vscode.Disposable | undefined;

  async function follow(): Promise<void> {
    const entries = (await services.workflows.all()).flatMap(({ items }) => items);
    const foldersOf = (all: { file: string }[]): string[] => [...new Set(all.map(({ file }) => dirname(file)))].sort();
    const folders: typeof served = [foldersOf(entries), foldersOf(entries.flatMap(({ files = [] }) => files))];
    if (isDeepStrictEqual(folders, served)) return;
    providers?.dispose();
    providers = registerIn(...(served = folders), services);
  }

  return vscode.Disposable.from(
    services.workflows.onDidChange(() => void follow()),
    { dispose: () => void providers?.dispose() },
  );
}
