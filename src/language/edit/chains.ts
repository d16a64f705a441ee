import { parse, type AnyNode, type LogicalExpression, type MemberExpression, type Program, type Property } from 'acorn';
import { full } from 'acorn-walk';
import { placeholdersOf } from '../../model/templates/template.ts';
import type { Span } from '../parse/source-document.ts';
import { applyEdits, type TextEdit } from './text/source.ts';

const ROOTS = ['steps', 'inputs', 'run', 'previous'] as const;

/** A name with the dot or the brackets that lead to it. One that is computed has no `name`. */
export interface Segment extends Span {
  name: string | undefined;
  /** It is a key of a pattern, or stands behind a parenthesis, so it can only be renamed. */
  fixed?: boolean;
  /** Only the name changes: spacing and quotes stay. */
  rename(to: string): TextEdit;
}

/** A path as it is written in a template or a script. It starts at `start`, with its root. */
export interface Chain {
  root: (typeof ROOTS)[number];
  start: number;
  segments: Segment[];
  /** Writes a further segment in the chain's language. */
  spell: (name: string) => string;
}

const QUOTED = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const NAME = String.raw`[\w$\u0080-\uFFFF-]`;
const QUOTED_OR_ROOT = new RegExp(String.raw`${QUOTED}|(?<!${NAME}|\.\s*)(?:${ROOTS.join('|')})(?=\s*[.[])`, 'g');
const SEGMENT = new RegExp(
  String.raw`\s*(?:\.\s*(${NAME}+)|\[\s*(?:(${QUOTED})\s*|(\d+)\s*|(?:[^[\]]|\[[^\]]*\])*)\])`,
  'gy',
);
const TEMPLATE_NAME = new RegExp(`^${NAME}+$`);
const JS_NAME = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;

const rootNamed = (name: string): Chain['root'] | undefined => ROOTS.find((root) => root === name);

const speller =
  (plain: RegExp) =>
  (name: string): string => {
    if (/^(?:0|[1-9]\d*)$/.test(name)) return `[${name}]`;
    return plain.test(name) ? `.${name}` : `['${name.replace(/['\\]/g, '\\$&')}']`;
  };
export const spellInTemplate = speller(TEMPLATE_NAME);
const spellInScript = speller(JS_NAME);

export function chainsInTemplate(text: string): Chain[] {
  return placeholdersOf(text).flatMap(({ start, end }) =>
    [...text.slice(start, end).matchAll(QUOTED_OR_ROOT)].flatMap(({ 0: word, index }): Chain[] => {
      const root = rootNamed(word);
      if (!root) return [];
      const offset = start + index + word.length;
      const segments = [...text.slice(offset, end).matchAll(SEGMENT)].map((found): Segment => {
        const name = found[1] ?? found[2]?.slice(1, -1) ?? found[3];
        const span = { start: offset + found.index, end: offset + found.index + found[0].length };
        const at = span.start + found[0].lastIndexOf(name ?? '');
        const rename = (to: string): TextEdit =>
          found[3] ? { ...span, text: spellInTemplate(to) } : { start: at, end: at + name!.length, text: to };
        return { name, ...span, rename };
      });
      return [{ root, start: start + index, segments, spell: spellInTemplate }];
    }),
  );
}

function parseScript(script: string): Program | undefined {
  try {
    return parse(script, { ecmaVersion: 'latest', allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true });
  } catch {
    return undefined;
  }
}

function nameOf(key: AnyNode, computed: boolean): string | undefined {
  if (key.type === 'Literal') return String(key.value);
  return key.type === 'Identifier' && !computed ? key.name : undefined;
}

function renameLiteral({ start, end }: AnyNode, script: string, to: string): TextEdit {
  return /['"]/.test(script[start]!) ? { start: start + 1, end: end - 1, text: to } : { start, end, text: `'${to}'` };
}

function memberSegment({ object, property, computed, optional, end }: MemberExpression, script: string): Segment {
  const rename = (to: string): TextEdit => {
    if (computed) return renameLiteral(property, script, to);
    if (JS_NAME.test(to)) return { start: property.start, end, text: to };
    return { start: optional ? property.start : script.lastIndexOf('.', property.start), end, text: `['${to}']` };
  };
  const fixed = script.slice(object.end, property.start).includes(')');
  return { name: nameOf(property, computed), start: object.end, end, fixed, rename };
}

function keySegment(
  { key, computed, shorthand }: Pick<Property, 'key' | 'computed' | 'shorthand'>,
  script: string,
): Segment {
  const { start, end } = key;
  const rename = (to: string): TextEdit => {
    const text = JS_NAME.test(to) ? to : `'${to}'`;
    if (shorthand) return { start, end: start, text: `${text}: ` };
    return key.type === 'Literal' ? renameLiteral(key, script, to) : { start, end, text };
  };
  return { name: nameOf(key, computed), start, end, fixed: true, rename };
}

/** As in `args ?? {}`, which has the members of `args` and no others. */
const isDefaulted = ({ operator, right }: LogicalExpression): boolean =>
  operator !== '&&' && right.type === 'ObjectExpression' && right.properties.length === 0;

/** Whether a script seems to take a member of this name from any value. */
export function takesMember(script: string, name: string): boolean {
  const members = /\.\s*([\p{ID_Continue}$]+)|\[\s*['"`](.*?)['"`]\s*\]/gu;
  const patterns = /\{([^{}]*)\}\s*(?:=(?!=)|\)\s*(?:=>|\{)|of\b)/g;
  const keys = [...script.matchAll(patterns)].flatMap(([, inside]) =>
    inside!.split(',').map((entry) => entry.replace(/[:=][^]*|['"]/g, '').trim()),
  );
  return keys.includes(name) || [...script.matchAll(members)].some(([, plain, quoted]) => (plain ?? quoted) === name);
}

/**
 * Finds `steps.x`, `steps['x']` and `{ x } = steps`. A root that is used in any other way is a chain with no segments.
 * Gives undefined for a script that does not parse. `inputs` is the name by which the script has the inputs.
 */
export function chainsInScript(script: string, inputs = 'inputs'): Chain[] | undefined {
  const program = parseScript(script);
  if (!program) return undefined;
  const chains = new Map<unknown, Chain>();
  const declared = new Set<string>();
  const extend = (from: AnyNode, to: unknown, segment: Segment): void => {
    const chain = chains.get(from)!;
    chains.set(to, { ...chain, segments: [...chain.segments, segment] });
  };
  // Each node is met after those inside it.
  full(program, (node, _, type) => {
    if (node.type === 'Identifier') {
      const root =
        node.name === inputs ? 'inputs' : node.name === 'steps' || node.name === 'previous' ? node.name : undefined;
      if (root && type === 'VariablePattern') declared.add(root);
      else if (root) chains.set(node, { root, start: node.start, segments: [], spell: spellInScript });
    } else if (node.type === 'LogicalExpression' && isDefaulted(node) && chains.get(node.left)?.segments.length === 0) {
      chains.set(node, chains.get(node.left)!).delete(node.left);
    } else if (node.type === 'MemberExpression' && chains.has(node.object)) {
      extend(node.object, node, memberSegment(node, script));
      chains.delete(node.object);
    } else if (node.type === 'VariableDeclarator' && node.id.type === 'ObjectPattern' && chains.has(node.init)) {
      const keys = node.id.properties.filter((property) => property.type === 'Property');
      for (const property of keys) extend(node.init!, property, keySegment(property, script));
      if (keys.length === node.id.properties.length) chains.delete(node.init);
    }
  });
  // The script's own variable may shadow a root.
  return [...chains.values()].filter(({ root }) => !declared.has(root));
}

/** The edits that put `names` in the place of a chain's first `count` segments, or undefined if it cannot take them. */
export function reroute(
  { segments, spell }: Chain,
  count: number,
  names: (string | undefined)[],
): TextEdit[] | undefined {
  const old = segments.slice(0, count);
  if (names.length === count && old.every(({ name }, at) => (name === undefined) === (names[at] === undefined)))
    return old.flatMap((segment, at) => (segment.name === names[at] ? [] : segment.rename(names[at]!)));
  const shorter = Math.min(count, names.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head]!.name === names[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail)!.name === names.at(-1 - tail)) tail++;
  const fresh = names.slice(head, names.length - tail);
  if (old.some(({ fixed }) => fixed) || fresh.includes(undefined)) return undefined;
  const startOf = (at: number): number => old[at]?.start ?? old.at(-1)!.end;
  return [{ start: startOf(head), end: startOf(count - tail), text: fresh.map((name) => spell(name!)).join('') }];
}

/** Chains that start alike, as the keys of one pattern do, ask for the same edit. One inside another's goes with it. */
export function edited(text: string, edits: TextEdit[]): string {
  const kept: TextEdit[] = [];
  for (const edit of edits.toSorted((a, b) => a.start - b.start))
    if (edit.start >= (kept.at(-1)?.end ?? 0)) kept.push(edit);
  return applyEdits(text, kept);
}

/** The text with another name for what stands right after `root`. */
export function withRenamed(text: string, chains: Chain[], root: Chain['root'], name: string, to: string): string {
  const naming = chains.filter((chain) => chain.root === root && chain.segments[0]?.name === name);
  return edited(
    text,
    naming.map(({ segments }) => segments[0]!.rename(to)),
  );
}
