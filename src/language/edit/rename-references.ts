import { parse, type AnyNode, type Program } from 'acorn';
import { full } from 'acorn-walk';
import { placeholdersOf } from '../../model/templates/template.ts';
import { applyEdits, type TextEdit } from './text/source.ts';

/** `path` leads from `root` (by default `steps`) to the name that changes, which is last. `undefined` is a wildcard. */
export type Renaming = { root?: 'steps' | 'inputs'; path: (string | undefined)[]; to: string };

const QUOTED = String.raw`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"`;
const NAME = String.raw`[\w$\u0080-\uFFFF-]`;
const QUOTED_OR_ROOT = new RegExp(String.raw`${QUOTED}|(?<!${NAME}|\.\s*)(?:steps|inputs)(?=\s*[.[])`, 'g');
const SEGMENT = new RegExp(String.raw`\s*(?:\.\s*(${NAME}+)|\[\s*(?:(${QUOTED})\s*|[^\]]*)\])`, 'gy');
const JS_NAME = /^[\p{ID_Start}_]\p{ID_Continue}*$/u;

type Segment = { name: string | undefined; start: number; text: string };

/** The segments of each path that starts at a root. One that is not a name has none. */
function chainsIn(text: string, wanted: Renaming['root'] = 'steps'): Segment[][] {
  return placeholdersOf(text).flatMap(({ start, end }) =>
    [...text.slice(start, end).matchAll(QUOTED_OR_ROOT)]
      .filter(([root]) => root === wanted)
      .map((root) => {
        const offset = start + root.index + root[0].length;
        return [...text.slice(offset, end).matchAll(SEGMENT)].map((found) => ({
          name: found[1] ?? found[2]?.slice(1, -1),
          start: offset + found.index,
          text: found[0],
        }));
      }),
  );
}

/** Only the name changes: spacing, quotes and text outside the braces stay. */
export function renameInTemplate(text: string, { root, path, to }: Renaming): string {
  const edits = chainsIn(text, root).flatMap((chain) => {
    const names = chain.slice(0, path.length).map(({ name }) => name);
    const last = chain[path.length - 1];
    if (last?.name === undefined || !leadsTo(names, path)) return [];
    const at = last.start + last.text.lastIndexOf(last.name);
    return { start: at, end: at + last.name.length, text: to };
  });
  return edited(text, edits);
}

/** Puts the name `to` after `path`. Gives undefined if the template reads a value that holds `path` as a whole. */
export function deepenInTemplate(text: string, { path, to }: Renaming): string | undefined {
  const edits: TextEdit[] = [];
  for (const chain of chainsIn(text)) {
    const names = chain.slice(0, path.length).map(({ name }) => name);
    if (!leadsTo(names, path.slice(0, names.length)) || names.includes('length')) continue;
    const last = chain[path.length - 1];
    if (!last) return undefined;
    const end = last.start + last.text.length;
    edits.push({ start: end, end, text: `.${to}` });
  }
  return edited(text, edits);
}

/** Follows `steps.x`, `steps['x']` and `{ x } = steps`. Gives undefined for a script that does not parse. */
export function renameInScript(script: string, { root = 'steps', path, to }: Renaming): string | undefined {
  const program = parseScript(script);
  if (!program) return undefined;
  const edits: TextEdit[] = [];
  const isWanted = (object: AnyNode, key: AnyNode, computed: boolean): boolean =>
    leadsTo(namesOf(object, root)?.concat(nameOf(key, computed)) ?? [], path);
  const inQuotes = (key: AnyNode): TextEdit => ({ start: key.start + 1, end: key.end - 1, text: to });

  full(program, (node) => {
    if (node.type === 'MemberExpression' && isWanted(node.object, node.property, node.computed)) {
      const { start, end } = node.property;
      if (node.computed) edits.push(inQuotes(node.property));
      else if (JS_NAME.test(to)) edits.push({ start, end, text: to });
      else edits.push({ start: node.optional ? start : script.lastIndexOf('.', start), end, text: `['${to}']` });
    }
    if (node.type !== 'VariableDeclarator' || node.id.type !== 'ObjectPattern' || !node.init) return;
    for (const property of node.id.properties) {
      if (property.type !== 'Property' || !isWanted(node.init, property.key, property.computed)) continue;
      const { start, end, type } = property.key;
      const key = JS_NAME.test(to) ? to : `'${to}'`;
      if (property.shorthand) edits.push({ start, end: start, text: `${key}: ` });
      else edits.push(type === 'Literal' ? inQuotes(property.key) : { start, end, text: key });
    }
  });
  return edited(script, edits);
}

function parseScript(script: string): Program | undefined {
  try {
    return parse(script, { ecmaVersion: 'latest', allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true });
  } catch {
    return undefined;
  }
}

/** The names after `root` in a chain of members, or undefined for a chain that starts elsewhere. */
function namesOf(node: AnyNode, root: string): (string | undefined)[] | undefined {
  if (node.type === 'MemberExpression') return namesOf(node.object, root)?.concat(nameOf(node.property, node.computed));
  return node.type === 'Identifier' && node.name === root ? [] : undefined;
}

function nameOf(key: AnyNode, computed: boolean): string | undefined {
  if (key.type === 'Literal' && typeof key.value === 'string') return key.value;
  return key.type === 'Identifier' && !computed ? key.name : undefined;
}

function leadsTo(names: (string | undefined)[], path: Renaming['path']): boolean {
  return names.length === path.length && path.every((name, index) => name === undefined || name === names[index]);
}

function edited(text: string, edits: TextEdit[]): string {
  return applyEdits(
    text,
    edits.sort((a, b) => a.start - b.start),
  );
}
