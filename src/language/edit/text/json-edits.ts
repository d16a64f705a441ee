import { getNodeValue, type Node } from 'jsonc-parser';
import { isObject, isScalar, stringifyJson, type Json } from '../../../model/json.ts';
import type { Draft } from './draft.ts';
import { planList, planMap, type Item } from './entry-diff.ts';
import { editFlowEntries, isBare } from './flow-entries.ts';
import { jsonTree, spanOf } from './json-tree.ts';
import { sameJson } from './same-json.ts';
import { applyEdits, Source, type TextEdit } from './source.ts';

type Entry = { start: number; end: number; key?: string; name?: Node; node: Node };
type Editor = { source: Source; draft: Draft; unit: string };

/** The edits after which a JSON text, which may have comments, parses to the draft's value. */
export function jsonEdits(text: string, draft: Draft): TextEdit[] {
  const source = new Source(text);
  const unit = /^[ \t]+(?=["{[])/m.exec(text)?.[0] ?? '  ';
  const root = jsonTree(text);
  const editor = { source, draft, unit };
  if (root) visit(editor, root, draft.value, '');
  else source.insert(source.text.length, `${print({ value: draft.value }, '', editor)}\n`);
  return source.finish();
}

/** `indent` is that of the node's line, or undefined if it shares the line with other entries. */
function visit(editor: Editor, node: Node, value: Json, indent: string | undefined): void {
  const { source, draft } = editor;
  const collection = { ...spanOf(node), entries: node.children?.map(entryOf) ?? [] };
  const plan =
    node.type === 'object' && isObject(value)
      ? planMap(draft, collection.entries, value)
      : node.type === 'array' && Array.isArray(value)
        ? planList(draft, collection.entries, value, (entry) => getNodeValue(entry.node))
        : undefined;

  if (!plan || (plan.kept.size === 0 && isBare(source, collection))) {
    if (!sameJson(getNodeValue(node), value)) {
      source.replace(collection.start, collection.end, print({ value }, indent, editor));
    }
    return;
  }
  for (const [entry, item] of plan.kept) {
    if (entry.name && item.key !== entry.key) {
      source.replace(entry.start, spanOf(entry.name).end, JSON.stringify(item.key));
    }
    visit(editor, entry.node, item.value, source.startsLine(entry.start) ? source.indent(entry.start) : undefined);
  }
  editFlowEntries(source, collection, plan, (item, at) => print(item, at, editor));
}

function entryOf(child: Node): Entry {
  const [name, node] = child.type === 'property' ? (child.children ?? []) : [];
  return name && node ? { ...spanOf(child), key: String(name.value), name, node } : { ...spanOf(child), node: child };
}

/** The text that an item came with, edited to its new value. */
function ownText(value: Json, indent: string | undefined, editor: Editor): string | undefined {
  const { format, text } = editor.draft.written.get(value) ?? {};
  if (format !== 'json' || !text || (indent === undefined && text.includes('\n'))) return undefined;
  const source = new Source(text);
  visit({ ...editor, source }, jsonTree(text)!, value, '');
  editor.draft.reused.add(value);
  return applyEdits(text, source.finish()).replace(/\n(?=.)/g, `\n${indent}`);
}

/** A list of plain values, such as `after` or a position, stays on one line. */
function print({ key, value }: Item, indent: string | undefined, editor: Editor): string {
  const { unit } = editor;
  const own = ownText(value, indent, editor);
  if (own) return own;
  const label = key === undefined ? '' : `${JSON.stringify(key)}: `;
  if (isScalar(value)) return label + stringifyJson(value);
  const list = Array.isArray(value);
  const items = Object.entries(value).map(([name, item]) => ({ key: list ? undefined : name, value: item }));
  const [open, close] = list ? ['[', ']'] : ['{', '}'];
  if (indent === undefined || items.every((item) => list && isScalar(item.value))) {
    const inner = items.map((item) => print(item, undefined, editor)).join(', ');
    return label + open + (list || !inner ? inner : ` ${inner} `) + close;
  }
  const lines = items.map((item) => indent + unit + print(item, indent + unit, editor));
  return `${label}${open}\n${lines.join(',\n')}\n${indent}${close}`;
}
