import { asText, valueAt, type Json } from '../../model/json.ts';
import type { Field } from '../../model/steps/fields.ts';
import { readableOutputs, recordOf } from '../../model/steps/registry.ts';
import { functionNames, functionOf } from '../../model/templates/functions.ts';
import type { Format } from '../parse/parse-document.ts';
import type { Span } from '../parse/source-document.ts';
import type { CompletionOptions } from './completions.ts';
import { placeAt, valuesOf } from './field-at.ts';
import { holds, looseTree, writtenAt, type LooseTree } from './loose-tree.ts';
import type { Mention } from './mentions.ts';
import { mentionAt, referencedStep } from './navigation.ts';
import { membersOf, stepDetail } from './template-members.ts';

export interface Hover extends Span {
  /** Plain text, which may come from the file. */
  title: string;
  text?: string;
  /** Paragraphs of Markdown. They come only from Baton's own schemas, never from the file. */
  notes: string[];
}

const inCode = (names: string[]): string => names.map((name) => `\`${name}\``).join(', ');

function outputNotes(step: unknown): string[] {
  const outputs = Object.entries(readableOutputs(recordOf(step)));
  return outputs.length > 0 ? [outputs.map(([name, meaning]) => `- \`${name}\`: ${meaning}`).join('\n')] : [];
}

function fieldNotes(field: Field): string[] {
  const values = field.type === 'boolean' ? [] : valuesOf(field);
  const facts = [
    values.length > 0 && `One of ${inCode(values)}.`,
    field.default !== undefined && `The default is \`${asText(field.default as Json)}\`.`,
    field.template && 'It may hold `{{ }}`.',
  ];
  return [field.description ?? '', facts.filter(Boolean).join(' ')].filter(Boolean);
}

function ofMention(tree: LooseTree, mention: Mention, { choices }: CompletionOptions): Hover | undefined {
  const { names, step = ['steps'], start, end } = mention;
  const path = names.length === 2 && referencedStep(tree, mention);
  if (path) {
    const meant = valueAt(tree.workflow, path);
    return { title: names.join('.'), text: stepDetail(meant), notes: outputNotes(meant), start, end };
  }
  const called = tree.text[end] === '(' && functionNames.find((name) => name === names.join('.'));
  if (called) return { title: functionOf(called).usage, notes: [functionOf(called).description], start, end };
  const isWorkflow = names[0] === 'workflows';
  const text = isWorkflow
    ? choices?.workflow?.find(({ label }) => label === names[1])?.detail
    : membersOf(tree.workflow, step, names.slice(0, -1)).get(names.at(-1)!);
  return text === undefined
    ? undefined
    : { title: names.slice(Number(isWorkflow)).join('.'), text, notes: [], start, end };
}

export function hover(
  text: string,
  format: Format,
  offset: number,
  options: CompletionOptions = {},
): Hover | undefined {
  const tree = looseTree(text, format);
  const mention = mentionAt(tree, offset);
  if (mention) return ofMention(tree, mention, options);
  const node = writtenAt(tree.root, offset);
  const { field, step } = placeAt(tree.workflow, node.path);
  if (!field || options.schemaServed) return undefined;
  const title = String(node.path.at(-1));
  if (node.key && holds(node.key, offset))
    return field.description ? { title, notes: fieldNotes(field), ...node.key } : undefined;
  const typedStep = step?.length === node.path.length - 1 && title === 'type' && valueAt(tree.workflow, step);
  const record = recordOf(typedStep);
  const { start, end } = node;
  return record && { title: asText(node.value), notes: [record.description, ...outputNotes(typedStep)], start, end };
}
