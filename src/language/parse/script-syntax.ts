import { parse, type AnyNode, type Program } from 'acorn';
import { full } from 'acorn-walk';
import type { Span } from './source-document.ts';

const STRICT = "'use strict';";

/** A member of `steps` or `inputs` that a script names, with the place of that name. */
export interface Read extends Span {
  root: 'steps' | 'inputs';
  name: string;
}

function explain(script: string, reason: string): string {
  if (reason.includes("'import' and 'export'"))
    return 'A script cannot import or export. Use a file step for files, and a shell step for programs.';
  const isTemplate = /\{\{\s*(inputs|steps|env)\./.test(script);
  const hint = isTemplate ? ' A script is not a template: write inputs.name without {{ }}.' : '';
  return `The script has a syntax error: ${reason.replace(/ \(\d+:\d+\)$/, '')}.${hint}`;
}

function readOf(node: AnyNode): Read | undefined {
  if (node.type !== 'MemberExpression' || node.object.type !== 'Identifier') return undefined;
  const { object, property, computed } = node;
  if (object.name !== 'steps' && object.name !== 'inputs') return undefined;
  const [start, end] = [property.start - STRICT.length, property.end - STRICT.length];
  if (property.type === 'Literal' && typeof property.value === 'string')
    return { root: object.name, name: property.value, start: start + 1, end: end - 1 };
  if (computed || property.type !== 'Identifier' || property.name in Object.prototype) return undefined;
  return { root: object.name, name: property.name, start, end };
}

function readsIn(program: Program): Read[] {
  const reads: Read[] = [];
  const declared = new Set<string>();
  full(program, (node, _, type) => {
    if (node.type === 'Identifier' && type === 'VariablePattern') declared.add(node.name);
    const read = readOf(node);
    if (read) reads.push(read);
  });
  // The script's own variable may shadow `steps` or `inputs`.
  return reads.filter(({ root }) => !declared.has(root));
}

/** What the body of an async function reads, or its first syntax error. */
export function parseScript(script: string): { reads: Read[] } | (Span & { message: string }) {
  const options = { ecmaVersion: 'latest', allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true } as const;
  try {
    return { reads: readsIn(parse(STRICT + script, options)) };
  } catch (error) {
    const { pos = STRICT.length, message } = error as Error & { pos?: number };
    const start = Math.max(0, Math.min(pos - STRICT.length, script.trimEnd().length - 1));
    return { message: explain(script, message), start, end: start + 1 };
  }
}
