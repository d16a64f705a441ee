import {
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  parseDocument,
  type Node,
  type Pair,
  type Scalar,
} from 'yaml';
import { messageOf } from '../../model/errors.ts';
import { numberSpelt } from '../../model/exact-number.ts';
import { asText, type Json, type Path } from '../../model/json.ts';
import { limits } from '../../model/limits.ts';
import {
  DEEPEST_SYNTAX,
  repeatedKey,
  TOO_DEEP,
  TOO_EXPANDED,
  unreadDocument,
  type SourceDocument,
  type SourceError,
  type Span,
} from './source-document.ts';

const PLAIN_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq)$/;
const OPEN_BRACKETS = new RegExp(`^[^"'|>#]*?(?:[[{]\\s*){${DEEPEST_SYNTAX}}`);

const spanOf = ({ range }: Node): Span => ({ start: range?.[0] ?? 0, end: range?.[1] ?? 0 });
const nameOf = ({ key }: Pair): string | undefined =>
  isScalar(key) ? (typeof key.value === 'symbol' ? '<<' : asText(scalarValue(key))) : undefined;

/** A number keeps its spelling. */
export function scalarValue({ value, source }: Scalar): Json {
  return (typeof value === 'number' ? (numberSpelt(source!) ?? value) : value) as Json;
}

/**
 * Finds each alias's anchor, and what the library would misread or take too long over: it drops a tag that it does
 * not know, compares every key of a map with every other, expands merges without bound, and respells numbers.
 */
function scanTree(root: unknown): { targets: Map<unknown, Node>; error?: SourceError } {
  const [anchors, targets, sizes] = [new Map<string, Node>(), new Map<unknown, Node>(), new Map<Node, number>()];
  let error: SourceError | undefined;
  const refuse = (node: Node, fault: string | typeof TOO_DEEP): number => {
    error ??= { ...(typeof fault === 'string' ? { code: 'syntax', message: fault } : fault), ...spanOf(node) };
    return 0;
  };

  function sizeOf(node: unknown, depth: number): number {
    if (error || !isNode(node)) return 0;
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (!target)
        return refuse(node, `There is no anchor "&${node.source}" above. Put text that starts with * in quotes.`);
      targets.set(node, target);
      return sizes.get(target) ?? refuse(node, `"*${node.source}" stands inside its own anchor, so it has no end.`);
    }
    if (depth > DEEPEST_SYNTAX) return refuse(node, TOO_DEEP);
    if (node.tag && !PLAIN_TAG.test(node.tag))
      return refuse(node, 'YAML reads a ! before a value as a tag, and drops it. Put the whole value in quotes.');
    if (node.anchor) anchors.set(node.anchor, node);
    let size = isCollection(node) ? 1 : String(node.value).length + 1;
    if (isScalar(node)) node.value = scalarValue(node);
    if (isSeq(node)) for (const item of node.items) size += sizeOf(item, depth + 1);
    if (isMap(node)) {
      const names = new Set<string | undefined>();
      for (const pair of node.items) {
        const name = nameOf(pair);
        if (name !== undefined && name !== '<<' && names.has(name)) refuse(pair.key as Node, repeatedKey(name));
        names.add(name);
        if (isScalar(pair.key) && typeof pair.key.value === 'number') pair.key.value = name;
        size += sizeOf(pair.key, depth + 1) + sizeOf(pair.value, depth + 1);
      }
    }
    if (node.anchor) sizes.set(node, size);
    return size > limits.fileBytes ? refuse(node, TOO_EXPANDED) : size;
  }
  sizeOf(root, 0);
  return { targets, error };
}

function locator(root: unknown, targets: Map<unknown, Node>): SourceDocument['locate'] {
  const follow = (node: unknown): unknown => targets.get(node) ?? node;
  function pairIn(node: unknown, name: string): Pair | undefined {
    if (!isMap(node)) return undefined;
    const own = node.items.find((pair) => nameOf(pair) === name);
    if (own) return own;
    const merged = node.items.filter((pair) => nameOf(pair) === '<<').map(({ value }) => follow(value));
    const sources = merged.flatMap((source) => (isSeq(source) ? source.items : [source]));
    return sources.map((source) => pairIn(follow(source), name)).find(Boolean);
  }
  return (path: Path, part) => {
    let [key, node]: unknown[] = [undefined, root];
    for (const name of path) {
      const pair = pairIn(node, String(name));
      [key, node] = [pair?.key, follow(isSeq(node) ? node.items[Number(name)] : pair?.value)];
    }
    const found = part === 'key' ? (key ?? node) : (node ?? key);
    return isNode(found) && found.range ? spanOf(found) : undefined;
  };
}

export function readYaml(written: string): SourceDocument {
  // YAML ends a line at a bare CR too, and the library does not.
  const text = written.replace(/\r(?!\n)/g, '\n');
  // The parser would build a tree of all the open brackets before it gave up.
  const brackets = OPEN_BRACKETS.exec(text)?.[0].trimEnd().length;
  if (brackets) return unreadDocument(text, { ...TOO_DEEP, start: brackets - 1, end: brackets });
  try {
    const document = parseDocument(text, { merge: true, uniqueKeys: false, prettyErrors: false, logLevel: 'error' });
    const [fault] = document.errors;
    if (fault) {
      const [start, end] = fault.pos;
      if (fault.code === 'RESOURCE_EXHAUSTION') return unreadDocument(text, { ...TOO_DEEP, start, end });
      const several = fault.code === 'MULTIPLE_DOCS';
      const message = several ? 'A file holds one workflow. Move what follows "---" to another.' : `${fault.message}.`;
      return unreadDocument(text, { code: 'syntax', message, start, end });
    }
    const { targets, error } = scanTree(document.contents);
    if (error) return unreadDocument(text, error);
    const value = document.toJS({ maxAliasCount: -1 }) as Json;
    return { text, value, errors: [], locate: locator(document.contents, targets) };
  } catch (error) {
    const fault = error instanceof RangeError ? TOO_DEEP : { code: 'syntax', message: `${messageOf(error)}.` };
    return unreadDocument(text, { ...fault, start: 0, end: 0 });
  }
}
