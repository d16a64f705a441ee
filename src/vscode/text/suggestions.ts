import * as vscode from 'vscode';
import type { Completion, CompletionOptions } from '../../language/assist/completions.ts';
import { count } from '../../model/format.ts';
import { offerIn } from '../agent-offer.ts';
import type { Services } from '../services.ts';
import { rangeIn, samplesIn, workflowText, type WorkflowText } from './workflow-text.ts';

const { Property, EnumMember, Variable, Snippet } = vscode.CompletionItemKind;
const KINDS = { key: Property, value: EnumMember, name: Variable, snippet: Snippet };

/** Where the manifest's `yamlValidation` applies. */
const SCHEMA_FOLDER = /[\\/]\.opencode[\\/]workflows[\\/][^\\/]+$/;

function optionsFor({ format, entry, others }: WorkflowText): CompletionOptions {
  const workflow = others.map(({ id, name, description, stepCount }) => ({
    label: id,
    detail: description ?? name ?? count(stepCount, 'step'),
  }));
  const matched = SCHEMA_FOLDER.test(entry.file);
  const schemaServed = format === 'json' || (matched && vscode.extensions.getExtension('redhat.vscode-yaml')?.isActive);
  return { choices: { workflow }, schemaServed };
}

export function itemOf(document: vscode.TextDocument, completion: Completion, index: number): vscode.CompletionItem {
  const { label, kind, insert, more, sample } = completion;
  const detail = kind === 'key' ? completion.detail.replaceAll('`', '') : completion.detail;
  const range = rangeIn(document, completion);
  return {
    label: { label, description: sample?.text ?? detail },
    kind: KINDS[kind],
    documentation: [detail, sample?.text].filter(Boolean).join('\n\n'),
    insertText: kind === 'snippet' ? new vscode.SnippetString(insert) : insert,
    keepWhitespace: true,
    range,
    filterText: document.getText(range).startsWith('.') ? `.${label}` : label,
    sortText: String(index).padStart(5, '0'),
    ...(more && { command: { title: 'Suggest', command: 'editor.action.triggerSuggest' } }),
  };
}

export function suggestions(services: Services): vscode.CompletionItemProvider & vscode.HoverProvider {
  return {
    async provideCompletionItems(document, position, _, { triggerCharacter }) {
      const before = document.lineAt(position).text.slice(0, position.character);
      if (triggerCharacter === ' ' && !/(?:[:,-]|\{\{) $/.test(before)) return undefined;
      const offset = document.offsetAt(position);
      const text = await workflowText(services, document);
      if (!text) return undefined;
      const samples = await samplesIn(text, await text.ask('samplesWanted', offset));
      let completions = await text.ask('complete', offset, { ...optionsFor(text), samples });
      if (completions.length === 0 && (await text.ask('needsOffer', offset)))
        completions = await text.ask('complete', offset, { ...optionsFor(text), offer: await offerIn(text.workspace) });
      return completions.map((completion, index) => itemOf(document, completion, index));
    },

    async provideHover(document, position) {
      const text = await workflowText(services, document);
      const hover = await text?.ask('hover', document.offsetAt(position), optionsFor(text));
      if (!hover) return undefined;
      // A block of code is the one place where neither markup nor a bare address becomes a link.
      const head = [hover.title, hover.text].filter(Boolean).map((line) => line!.replace(/\s+/g, ' ').trim());
      const fence = '`'.repeat(Math.max(2, ...(head.join().match(/`+/g) ?? []).map(({ length }) => length)) + 1);
      const parts = [[`${fence}text`, ...head, fence].join('\n'), hover.notes.join('\n\n')].filter(Boolean);
      return new vscode.Hover(
        parts.map((part) => new vscode.MarkdownString(part)),
        rangeIn(document, hover),
      );
    },
  };
}
