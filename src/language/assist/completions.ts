import { stringify } from 'yaml';
import { asText, member, valueAt, type Json, type JsonObject, type Path } from '../../model/json.ts';
import type { AgentOffer } from '../../model/steps/agent-catalog.ts';
import type { Field } from '../../model/steps/fields.ts';
import { idOf, recordOf } from '../../model/steps/registry.ts';
import { afterOf } from '../../model/workflow/graph.ts';
import { isPlaybook } from '../../model/workflow/playbook.ts';
import { settingSites } from '../../model/workflow/setting-sites.ts';
import type { Sample, SampleQuery } from '../../views/samples.ts';
import { allIds } from '../edit/step-lists.ts';
import type { Format } from '../parse/parse-document.ts';
import type { Span } from '../parse/source-document.ts';
import { keysOf, placeAt, valuesOf } from './field-at.ts';
import {
  holds,
  lineAt,
  looseTree,
  spelling,
  writtenAt,
  writtenOn,
  type LooseTree,
  type Written,
} from './loose-tree.ts';
import { isOffered, offeredFor } from './offered-names.ts';
import { awaitable, levelsAt, scopePathOf } from './scope.ts';
import { stepSnippets } from './step-snippets.ts';
import { templateCompletions, type TemplateCompletions } from './template-completions.ts';
import { membersOf, stepDetail } from './template-members.ts';

export interface Choice {
  label: string;
  detail: string;
}

/** `insert` replaces the span, which ends at the caret. For a `snippet` it is in the editor's snippet syntax. */
export interface Completion extends Choice, Span {
  kind: 'key' | 'value' | 'name' | 'snippet';
  insert: string;
  /** A real value of the name. */
  sample?: Sample;
  /** Accepting it should open the next completions. */
  more?: boolean;
}

export interface CompletionOptions {
  /** Values from outside the file, by the name of a step's field, such as `workflow`. */
  choices?: Record<string, Choice[]>;
  /** OpenCode's agents, models and tools. It is read only for a field that names one of them. */
  offer?: AgentOffer;
  /** The answer to the query that `samplesWanted` gave. */
  samples?: Sample[];
  /** Another service offers keys and fixed values from the JSON Schema. */
  schemaServed?: boolean;
}

/** The word that is being typed, in the tree of the text after it was repaired for parsing. */
interface Caret extends Span {
  format: Format;
  tree: LooseTree;
  node: Written;
  onKey: boolean;
}

/** Stands in for what is not typed yet, so that the parser has something to put in the tree. */
const FILLER = '_';

const columnOf = (text: string, offset: number): number =>
  text.slice(lineAt(text, offset).start, offset).replace(/^\uFEFF/, '').length;

function caretIn(mended: string, format: Format, word: Span, offset: number): Caret {
  const tree = looseTree(mended, format);
  const node = writtenAt(tree.root, offset);
  return { ...word, format, tree, node, onKey: holds(node.key, offset) };
}

/** The parser takes a key or an item into the nearest collection even where its indent says otherwise. */
function isAligned({ text, root }: LooseTree, path: Path): boolean {
  const [parent, node] = [writtenOn(root, path.slice(0, -1)), writtenOn(root, path)];
  if (!parent || !node) return false;
  const column = (each: Written): number => columnOf(text, (each.key ?? each).start);
  return /[[{]/.test(text.charAt(parent.start)) || column(parent.children[0]!) === column(node);
}

function keys({ tree, node, start, end }: Caret, hasColon: boolean): Completion[] {
  const path = node.path.slice(0, -1);
  const { fields, required } = keysOf(placeAt(tree.workflow, path).field);
  const present = valueAt(tree.workflow, path);
  const rank = (name: string): number => (required.includes(name) || name === 'id' ? 0 : 1);
  return Object.entries(fields)
    .filter(([name]) => member(present, name) === undefined && name !== '$schema' && name !== 'layout')
    .sort(([one], [other]) => rank(one) - rank(other))
    .map(([label, field]) => ({
      kind: 'key',
      label,
      detail: field.description ?? '',
      insert: hasColon ? label : `${label}: `,
      more:
        !hasColon &&
        (valuesOf(field).length > 0 ||
          field.editor === 'step-ids' ||
          ['workflow', 'promptFile'].includes(label) ||
          isOffered(label)),
      start,
      end,
    }));
}

function fixedValues(field: Field, isType: boolean): Choice[] {
  return valuesOf(field).map((label) => ({
    label,
    detail:
      (isType && recordOf({ type: label })?.description) ||
      (label === asText((field.default ?? null) as Json) ? 'default' : ''),
  }));
}

function namesFor({ workflow }: LooseTree, path: Path, options: CompletionOptions): Choice[] {
  const { step, owner } = placeAt(workflow, path);
  if (path[0] === 'secrets') {
    const listed = [member(workflow, 'secrets')].flat();
    const inputs = [...membersOf(workflow, ['steps'], ['inputs'])].filter(([name]) => !listed.includes(name));
    return inputs.map(([label, detail]) => ({ label, detail }));
  }
  if (isPlaybook(workflow) && isOffered(String(path[0]))) return offeredFor(options.offer, String(path[0]), workflow);
  if (path.at(-1) === 'promptFile') return options.choices?.promptFile ?? [];
  if (path[0] === 'defaults' && path.length === 2 && isOffered(String(path[1])))
    return offeredFor(options.offer, String(path[1]), member(workflow, 'defaults'));
  if (!step || !owner) return [];
  const name = String(path[step.length]);
  if (isOffered(name)) return offeredFor(options.offer, name, valueAt(workflow, step));
  if (name === 'secretOutputs')
    return Object.entries(recordOf(valueAt(workflow, step))?.outputs ?? {}).map(([label, detail]) => ({
      label,
      detail,
    }));
  if (owner.editor !== 'step-ids') return options.choices?.[name] ?? [];
  const listed = afterOf(valueAt(workflow, step)) ?? [];
  return awaitable(levelsAt(workflow, step)[0]!)
    .map((located) => ({ label: idOf(located.step), detail: stepDetail(located.step) }))
    .filter(({ label }) => !listed.includes(label));
}

function values({ tree, node, format, start, end }: Caret, path: Path, options: CompletionOptions): Completion[] {
  const { field, step } = placeAt(tree.workflow, path);
  const quoted = /['"]/.test(tree.text.charAt(start - 1));
  if (start - Number(quoted) !== (path === node.path ? node : node.key)?.start) return [];
  const fixed = field && !options.schemaServed ? fixedValues(field, step !== undefined) : [];
  const spell = (name: string): string => (format === 'json' ? JSON.stringify(name) : stringify(name).trimEnd());
  return [
    ...fixed.map((choice): Completion => ({ ...choice, kind: 'value', insert: choice.label, start, end })),
    ...namesFor(tree, path, options).map((choice): Completion => {
      return { ...choice, kind: 'name', insert: quoted ? choice.label : spell(choice.label), start, end };
    }),
  ];
}

function snippets({ tree, node, format, onKey, start, end }: Caret, dash = ''): Completion[] {
  const path = onKey ? node.path.slice(0, -1) : node.path;
  const isEmpty = onKey ? writtenOn(tree.root, path)?.children.length === 1 : node.kind === 'scalar';
  if (!isEmpty || placeAt(tree.workflow, path).step?.length !== path.length) return [];
  if (format === 'yaml' && typeof path.at(-1) === 'number' && !isAligned(tree, path)) return [];
  const indent = ' '.repeat(columnOf(tree.text, start) + dash.length);
  return stepSnippets({ format, indent, taken: allIds(tree.workflow) }).map((snippet) => ({
    ...snippet,
    kind: 'snippet',
    insert: dash + snippet.insert,
    start,
    end,
  }));
}

function inTemplate({ tree, node, onKey, end }: Caret, samples?: Sample[]): TemplateCompletions | undefined {
  const { step, owner, field } = placeAt(tree.workflow, node.path);
  if (onKey || node.children.length > 0) return undefined;
  const before = spelling(tree.text, { start: node.start, end });
  if (step) {
    const path = scopePathOf(tree.workflow, step, node.path.slice(step.length));
    return (owner?.template ?? field?.template) && templateCompletions(tree.workflow, path, before, samples);
  }
  if (!settingSites(tree.workflow).some(({ path }) => path.join() === node.path.join())) return undefined;
  const found = templateCompletions({ ...(tree.workflow as JsonObject), steps: [{}] }, ['steps', 0], before);
  return found && { replace: found.replace, items: found.items.filter(({ label }) => label !== 'steps') };
}

function templates(caret: Caret, { samples }: CompletionOptions): Completion[] | undefined {
  const { tree, node, end } = caret;
  const found = inTemplate(caret, samples);
  const isRoot = !/[.\]]/.test(tree.text.charAt(end - (found?.replace ?? 0) - 1));
  return found?.items
    .filter(({ label }) => !label.endsWith(FILLER) || !tree.text.endsWith(label, end + 1))
    .map((item) => {
      const more = isRoot && item.insert === item.label && !/^_[\w-]*[.[]/.test(tree.text.slice(end, end + 50));
      const insert = tree.text[node.start] === "'" ? item.insert.replaceAll("'", "''") : item.insert;
      return { ...item, kind: 'name', insert: more ? `${insert}.` : insert, more, start: end - found.replace, end };
    });
}

function wordBefore(text: string, offset: number): Span {
  const before = text.slice(Math.max(0, offset - 200), offset);
  return { start: offset - /[\p{L}\p{N}_$./-]*$/u.exec(before)![0].length, end: offset };
}

/** The completions at an offset. The text may have syntax errors. */
export function complete(text: string, format: Format, offset: number, options: CompletionOptions = {}): Completion[] {
  const line = lineAt(text, offset);
  const after = text.slice(offset, line.end);
  const word = wordBefore(text, offset);
  const [head, typed, tail] = [text.slice(0, word.start), text.slice(word.start, offset), text.slice(offset)];
  const lead = head.slice(line.start);
  const read = (middle: string, shift = 0): Caret => caretIn(head + middle + tail, format, word, offset + shift);

  // A word alone on its line is a key that lacks its colon, or an item of a list.
  const alone = format === 'yaml' && /^\s*(- +)*$/.test(lead) && /^\s*(\s#.*)?$/.test(after) && typed !== '-';
  const unquoted = format === 'json' && lead.replace(/\\./g, '').split('"').length % 2 === 1;
  const caret = read(unquoted ? `"${typed}"` : typed + FILLER + (alone ? ':' : ''));
  const { tree, node, onKey } = caret;
  const paths = unquoted ? undefined : templates(caret, options);
  if (paths) return paths;
  if (!onKey) {
    if (node.kind !== 'scalar') return alone ? snippets(read(`- ${typed}${FILLER}:`, 2), '- ') : [];
    return [...values(caret, node.path, options), ...(unquoted && node.start === word.start ? snippets(caret) : [])];
  }
  if (format === 'json') return [];
  const parent = node.path.slice(0, -1);
  const dashed = lead.includes('-');
  return [
    ...(options.schemaServed || !isAligned(tree, node.path) ? [] : keys(caret, /^[\w-]*['"]?\s*:/.test(after))),
    ...(alone && dashed ? values(caret, parent, options) : []),
    ...(alone ? snippets(caret) : []),
    ...(alone && !dashed ? snippets(read(`- ${typed}${FILLER}:`, 2), '- ') : []),
  ];
}

/** What to ask for the `samples` of completion at an offset. */
export function samplesWanted(text: string, format: Format, offset: number): SampleQuery | undefined {
  if (!text.slice(lineAt(text, offset).start, offset).includes('{{')) return undefined;
  const mended = text.slice(0, offset) + FILLER + text.slice(offset);
  return inTemplate(caretIn(mended, format, wordBefore(text, offset), offset))?.query;
}

/** Whether completion at an offset would read the `offer`, for which OpenCode must be started. */
export function needsOffer(text: string, format: Format, offset: number): boolean {
  let read = false;
  complete(text, format, offset, {
    get offer() {
      read = true;
      return undefined;
    },
  });
  return read;
}
