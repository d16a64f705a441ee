import * as vscode from 'vscode';
import type { Completion, CompletionOptions } from '../../language/assist/completions.ts';
import type { TemplateCompletions } from '../../language/assist/template-completions.ts';
import { formatOf } from '../../language/parse/parse-document.ts';
import { count } from '../../model/format.ts';
import { isPromptName } from '../../model/workflow/prompt-files.ts';
import type { Sample } from '../../views/samples.ts';
import { offerIn } from '../agent-offer.ts';
import type { Services } from '../services.ts';
import { pathsBeside } from './prompt-files.ts';
import { rangeIn, samplesIn, workflowText, type WorkflowText } from './workflow-text.ts';

const { Property, EnumMember, Variable, Snippet } = vscode.CompletionItemKind;
const KINDS = { key: Property, value: EnumMember, name: Variable, snippet: Snippet };

/** Where the manifest's `yamlValidation` applies. */
const SCHEMA_FOLDER = /[\\/]\.opencode[\\/]workflows[\\/][^\\/]+$/;

const PATH_FIELD = /\b(promptFile|workflow)["']?\s*:\s*["']?([^"'\s]*)$/;

function optionsFor({ format, entry, others }: WorkflowText): CompletionOptions {
  const workflow = others.map(({ id, name, description, stepCount }) => ({
    label: id,
    detail: description ?? name ?? count(stepCount, 'step'),
  }));
  const matched = SCHEMA_FOLDER.test(entry.file);
  const schemaServed = format === 'json' || (matched && vscode.extensions.getExtension('redhat.vscode-yaml')?.isActive);
  return { choices: { workflow }, schemaServed };
}

function itemOf(document: vscode.TextDocument, completion: Completion, index: number): vscode.CompletionItem {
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

/** The completions of a template that is written outside its workflow's own text. */
export async function templateItems(
  document: vscode.TextDocument,
  position: vscode.Position,
  text: WorkflowText,
  ask: (samples?: Sample[]) => Promise<TemplateCompletions | undefined>,
): Promise<vscode.CompletionItem[] | undefined> {
  const end = document.offsetAt(position);
  const declared = await ask();
  const samples = await samplesIn(text, declared?.query);
  const found = samples ? await ask(samples) : declared;
  return found?.items.map((item, index) =>
    itemOf(document, { ...item, kind: 'name', start: end - found.replace, end }, index),
  );
}

/** With the files that the field before the caret could name. */
async function optionsAt(text: WorkflowText, before: string): Promise<CompletionOptions> {
  const options = optionsFor(text);
  const [, field, typed = ''] = PATH_FIELD.exec(before) ?? [];
  if (!field) return options;
  const fits = field === 'workflow' ? (path: string) => path.includes('/') && !!formatOf(path) : isPromptName;
  const paths = await pathsBeside(text.entry.file, typed, fits);
  return { ...options, choices: { [field]: [...(options.choices?.[field] ?? []), ...paths] } };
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
      let completions = await text.ask('complete', offset, { ...(await optionsAt(text, before)), samples });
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
