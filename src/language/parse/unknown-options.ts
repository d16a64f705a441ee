import type { AnyNode, Program } from 'acorn';
import { full } from 'acorn-walk';
import { nearest, offer } from '../../model/errors.ts';
import { OPTIONS_OF_CALLS } from '../../model/steps/script-options.ts';
import type { ScriptFault } from './source-document.ts';

/** What each name is declared as. A name that is declared twice, or with no value, could be anything. */
type Declared = Map<string, AnyNode | undefined>;

function declaredIn(program: Program): Declared {
  const declared: Declared = new Map();
  const times = new Map<string, number>();
  full(program, (node, _, type) => {
    if (node.type === 'Identifier' && type === 'VariablePattern') {
      times.set(node.name, (times.get(node.name) ?? 0) + 1);
      declared.set(node.name, undefined);
    }
    if (node.type === 'VariableDeclarator' && node.id.type === 'Identifier' && times.get(node.id.name) === 1)
      declared.set(node.id.name, node.init ?? undefined);
  });
  return declared;
}

/** The keys that are written out in an object, in the variables that stand for it, and in what it spreads. */
function keysOf(node: AnyNode | undefined, declared: Declared, seen: Set<AnyNode>): AnyNode[] {
  if (!node || seen.has(node)) return [];
  seen.add(node);
  const within = (inner: AnyNode | undefined): AnyNode[] => keysOf(inner, declared, seen);
  if (node.type === 'Identifier') return within(declared.get(node.name));
  if (node.type === 'LogicalExpression') return within(node.right);
  if (node.type === 'ConditionalExpression') return [node.consequent, node.alternate].flatMap(within);
  if (node.type !== 'ObjectExpression') return [];
  return node.properties.flatMap((part) =>
    part.type === 'SpreadElement' ? within(part.argument) : part.computed ? [] : part.key,
  );
}

function faultOf(key: AnyNode, call: string, names: string[]): ScriptFault[] {
  const name = key.type === 'Identifier' ? key.name : key.type === 'Literal' ? String(key.value) : '';
  if (names.includes(name)) return [];
  const message = `${call}() has no option "${name}", so it is ignored.${offer(name, names)}`;
  const suggestion = nearest(name, names);
  const place = { start: key.start, end: key.end };
  return [{ code: 'unknown-option', severity: 'warning', message, ...place, ...(suggestion && { suggestion }) }];
}

/** Warnings for the options that a script passes and Baton does not have. Other tools' scripts may have more. */
export function unknownOptions(program: Program): ScriptFault[] {
  const declared = declaredIn(program);
  const seen = new Set<AnyNode>();
  const faults: ScriptFault[] = [];
  full(program, (node) => {
    if (node.type !== 'CallExpression' || node.callee.type !== 'Identifier') return;
    const call = node.callee.name;
    if (!Object.hasOwn(OPTIONS_OF_CALLS, call)) return;
    const { at, names } = OPTIONS_OF_CALLS[call]!;
    for (const key of keysOf(node.arguments[at], declared, seen)) faults.push(...faultOf(key, call, names));
  });
  return faults;
}
