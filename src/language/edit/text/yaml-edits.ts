import { isObject, member, type Json, type JsonObject } from '../../../model/json.ts';
import { asLines, editBlockEntries, isRefilled } from './block-entries.ts';
import type { Draft } from './draft.ts';
import { planList, planMap, type Plan } from './entry-diff.ts';
import { editFlowEntries, isBare } from './flow-entries.ts';
import { sameJson } from './same-json.ts';
import { applyEdits, Source, type TextEdit } from './source.ts';
import { Merge, printFlowItem, printKey } from './yaml-print.ts';
import { printRoot, replaceNode, type Site } from './yaml-replace.ts';
import { quoteOf, styleOf, type Style } from './yaml-style.ts';
import { yamlTree, type Collection, type Entry, type YamlNode } from './yaml-tree.ts';

type Editor = {
  source: Source;
  style: Style;
  draft: Draft;
  /** What each anchor's name means, after the edit, at the place being visited. One that was removed is missing. */
  anchors: Map<string, Json>;
  /** The edited lines of the items that came with a text of their own. */
  lines: Map<Json, string[]>;
};

/**
 * The edits that make a YAML text mean the draft's value. Nodes are visited in the order of the text, so an alias is met
 * after its anchor, and is written out if it would no longer mean what it should.
 */
export function yamlEdits(text: string, draft: Draft, conservative: boolean): TextEdit[] {
  const source = new Source(text);
  const root = yamlTree(source.text);
  const lines = new Map<Json, string[]>();
  const linesOf = (item: Json): string[] | undefined => {
    if (lines.has(item)) draft.reused.add(item);
    return lines.get(item);
  };
  const style = { ...styleOf(source, root, conservative), linesOf };
  const editor = { source, style, draft, lines, anchors: new Map() };
  if (root) visit(editor, root, draft.value, { flow: false });
  else {
    visitNew(editor, draft.value);
    const { head, body } = printRoot(draft.value, style);
    source.insert(source.text.length, asLines(head ? [head] : body));
  }
  return source.finish();
}

function visit(editor: Editor, node: YamlNode, value: Json, site: Site): void {
  const { source, style, anchors } = editor;
  const replace = (wanted: Json): void => {
    visitNew(editor, wanted);
    replaceNode(source, style, node, wanted, site);
  };
  if (node.kind === 'alias') {
    const shared = anchors.get(node.name);
    if (!sameJson(shared, value)) replaceNode(source, style, node, asMerge(node.name, shared, value) ?? value, site);
  } else if (node.kind === 'leaf') {
    if (!sameJson(node.value, value)) replace(value);
  } else {
    const plan = planFor(editor, node, value);
    if (plan && (plan.kept.size > 0 || (node.flow ? !isBare(source, node) : isRefilled(source, node, plan))))
      editEntries(editor, node, plan);
    else if (!plan || node.entries.length > 0 || plan.added.size > 0) replace(value);
  }
  if (node.anchor) anchors.set(node.anchor, value);
}

/** Edits the texts that came with the items in a new value, each as a document of its own among this one's anchors. */
function visitNew(editor: Editor, value: Json): void {
  const { draft, style } = editor;
  if (style.conservative || draft.written.size === 0 || !(isObject(value) || Array.isArray(value))) return;
  const written = draft.written.get(value);
  if (written?.format !== 'yaml' || !written.text) return Object.values(value).forEach((it) => visitNew(editor, it));
  const source = new Source(written.text);
  const entry = (yamlTree(source.text) as Collection).entries[0]!;
  visit({ ...editor, source }, entry.node, value, { entry, flow: false });
  editor.lines.set(value, applyEdits(source.text, source.finish()).split('\n').slice(0, -1));
}

function editEntries(editor: Editor, node: Collection, plan: Plan<Entry>): void {
  const { source, style, anchors } = editor;
  const visitAdded = (after?: Entry): void => plan.added.get(after)?.forEach(({ value }) => visitNew(editor, value));
  visitAdded();
  for (const entry of node.entries) {
    const item = plan.kept.get(entry);
    if (!item) continue;
    if (entry.name && item.key !== undefined && item.key !== entry.key) {
      source.replace(entry.name.start, entry.name.end, printKey(item.key, style, quoteOf(source, entry.name)));
    } else if (entry.name?.anchor) anchors.set(entry.name.anchor, uneditedValue(editor, entry.name) ?? null);
    visit(editor, entry.node, item.value, { entry, flow: node.flow });
    visitAdded(entry);
  }
  if (!node.flow) return editBlockEntries(source, style, node, plan);
  const quote = node.kind === 'list' ? quoteOf(source, node.entries[0]?.node) : undefined;
  editFlowEntries(source, node, plan, (item) => printFlowItem(item, style, quote));
}

function planFor(editor: Editor, node: Collection, value: Json): Plan<Entry> | undefined {
  if (node.kind === 'map') return isObject(value) ? planMerged(editor, node, value) : undefined;
  if (!Array.isArray(value)) return undefined;
  return planList(editor.draft, node.entries, value, (entry) => uneditedValue(editor, entry.node));
}

/** A merge key stays as long as every key that it brings is wanted. Otherwise its keys are written out. */
function planMerged(editor: Editor, node: Collection, value: JsonObject): Plan<Entry> {
  const merges = node.entries
    .filter((entry) => entry.key === undefined)
    .map((entry) => ({ entry, brings: uneditedValue(editor, entry.node) }))
    .filter(({ brings }) => [brings].flat().every((map) => hasKeysOf(map, value)));
  const maps = merges.flatMap(({ brings }) => brings);
  // A key with no colon has nowhere to put a value, so it is written anew when it gets one.
  const own = node.entries.filter(({ key, slot }) => key !== undefined && (slot !== undefined || value[key] === null));
  const plan = planMap(editor.draft, own, value, (key, wanted) =>
    sameJson(
      maps.map((map) => member(map, key)).find((found) => found !== undefined),
      wanted,
    ),
  );
  for (const { entry, brings } of merges) plan.kept.set(entry, { value: brings as Json });
  const [leading, first] = [plan.added.get(undefined), merges[0]?.entry];
  if (leading && first && first === node.entries[0]) {
    plan.added.set(first, leading).delete(undefined);
  }
  return plan;
}

/** The value that a node would have if its text were left as it is. */
function uneditedValue(editor: Editor, node: YamlNode): Json | undefined {
  if (node.kind === 'leaf') return node.value;
  if (node.kind === 'alias') return editor.anchors.get(node.name);
  const values = node.entries.map((entry) => uneditedValue(editor, entry.node));
  if (values.includes(undefined)) return undefined;
  if (node.kind === 'list') return values as Json[];
  const inherited = values.filter((_, index) => node.entries[index]?.key === undefined).flat();
  const own = node.entries.flatMap(({ key }, index) => (key === undefined ? [] : [[key, values[index]]]));
  return Object.fromEntries([...inherited.reverse().flatMap((map) => Object.entries(map ?? {})), ...own]) as JsonObject;
}

/** Writes a changed alias as a merge key with overrides, so that it keeps sharing what is still the same. */
function asMerge(anchor: string, shared: Json | undefined, value: Json): Merge | undefined {
  if (!isObject(value) || !hasKeysOf(shared, value)) return undefined;
  const items = Object.entries(value).map(([key, item]) => ({ key, value: item }));
  const overrides = items.filter((item) => !sameJson(member(shared, item.key), item.value));
  return overrides.length < items.length ? new Merge(anchor, overrides) : undefined;
}

function hasKeysOf(shared: Json | undefined, value: JsonObject): boolean {
  return isObject(shared) && Object.keys(shared).every((key) => Object.hasOwn(value, key));
}
