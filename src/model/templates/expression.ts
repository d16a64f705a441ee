import jsep from 'jsep';
import { offer } from '../errors.ts';
import { numberSpelt } from '../exact-number.ts';
import type { Json } from '../json.ts';
import { functionNames, functionOf, type FunctionName } from './functions.ts';

export const roots = ['inputs', 'steps', 'env', 'run', 'previous'] as const;
export type Root = (typeof roots)[number];

const operators = ['==', '!=', '<', '<=', '>', '>=', '&&', '||', '??'] as const;
export type Operator = (typeof operators)[number];

export interface PathExpression {
  kind: 'path';
  root: Root;
  /** Never empty. */
  segments: Expression[];
}

export type Expression =
  | PathExpression
  | { kind: 'literal'; value: Json }
  | { kind: 'list'; items: Expression[] }
  | { kind: 'choice'; test: Expression; then: Expression; otherwise: Expression }
  | { kind: 'call'; name: FunctionName; given: Expression[] }
  | { kind: 'not'; operand: Expression }
  | { kind: 'binary'; operator: Operator; left: Expression; right: Expression };

// A name after a dot may hold dashes and start with a digit, as step ids do.
for (const character of '-0123456789') jsep.addIdentifierChar(character);
jsep.addBinaryOp('??', 1);
// Without this, -1 would parse as a name.
jsep.hooks.add('gobble-token', function (env) {
  if (!/^-\d/.test(this.expr.slice(this.index, this.index + 2))) return;
  this.index++;
  const number = this.gobbleNumericLiteral() as jsep.Literal;
  env.node = { ...number, value: -Number(number.value), raw: `-${number.raw}` };
});

const literal = (value: Json): Expression => ({ kind: 'literal', value });

function convertMember(node: jsep.MemberExpression): PathExpression {
  const object = node.object as jsep.CoreExpression;
  const segment = node.computed ? convert(node.property) : literal((node.property as jsep.Identifier).name);
  if (object.type === 'MemberExpression') {
    const path = convertMember(object);
    return { ...path, segments: [...path.segments, segment] };
  }
  const root = roots.find((name) => object.type === 'Identifier' && object.name === name);
  if (!root) throw new Error(`A path starts with one of: ${roots.join(', ')}`);
  return { kind: 'path', root, segments: [segment] };
}

function convertCall({ callee, arguments: given }: jsep.CallExpression): Expression {
  const written = (callee.type === 'MemberExpression' ? (callee.property as jsep.Identifier) : callee).name as string;
  const name = functionNames.find((known) => known === (written === 'includes' ? 'contains' : written));
  if (written === 'raw') throw new Error('raw() takes one value, and stands around all that is in {{ }}');
  if (!name) {
    throw new Error(
      `There is no function "${written}".${offer(String(written), functionNames)} An eval step can compute more`,
    );
  }
  const { usage, arity } = functionOf(name);
  if (callee.type !== 'Identifier' || name !== written || given.length < arity[0] || given.length > arity[1])
    throw new Error(`Write it as ${usage}`);
  return { kind: 'call', name, given: given.map(convert) };
}

function convert(expression: jsep.Expression): Expression {
  const node = expression as jsep.CoreExpression;
  switch (node.type) {
    case 'Literal':
      return literal(typeof node.value === 'number' ? numberSpelt(node.raw)! : (node.value as Json));
    case 'MemberExpression':
      return convertMember(node);
    case 'ArrayExpression':
      if (node.elements.includes(null)) break;
      return { kind: 'list', items: (node.elements as jsep.Expression[]).map(convert) };
    case 'ConditionalExpression':
      return {
        kind: 'choice',
        test: convert(node.test),
        then: convert(node.consequent),
        otherwise: convert(node.alternate),
      };
    case 'CallExpression':
      return convertCall(node);
    case 'UnaryExpression':
      if (node.operator === '!') return { kind: 'not', operand: convert(node.argument) };
      break;
    case 'BinaryExpression': {
      const operator = operators.find((known) => known === node.operator.replace(/^([=!]=)=$/, '$1'));
      if (operator) return { kind: 'binary', operator, left: convert(node.left), right: convert(node.right) };
      break;
    }
    case 'Identifier':
      throw new Error(`"${node.name}" is not a path. If it is text, put it in quotes: '${node.name}'`);
    default:
  }
  throw new Error(
    `Only paths, literals, lists, ! ${operators.join(' ')} ? : and ${functionNames.join(', ')} may stand in {{ }}. An eval step can compute more`,
  );
}

/** Other tools have lists, calls and `? :` in their braces too, so those are ours only beside one of our paths. */
function computes(expression: Expression): boolean {
  if (expression.kind === 'binary') return computes(expression.left) || computes(expression.right);
  return expression.kind === 'not' ? computes(expression.operand) : !['literal', 'path'].includes(expression.kind);
}

/** Parses what stands between `{{` and `}}`. Throws a plain Error that says what is wrong. */
export function parseExpression(source: string): { expression: Expression; raw: boolean } {
  const node = jsep(source) as jsep.CoreExpression;
  const raw = node.type === 'CallExpression' && node.callee.name === 'raw' && node.arguments.length === 1;
  const expression = convert(raw ? node.arguments[0]! : node);
  if (computes(expression) && pathsIn(expression).length === 0) throw new Error('It names no path');
  return { expression, raw };
}

export interface PathUse {
  path: PathExpression;
  /** The expression can do without it: it stands left of `??`, or `? :` tests it. */
  optional: boolean;
  /** It only decides what the expression comes to, and is no part of that. */
  tested?: true;
}

const startOf = ({ root, segments }: PathExpression): string => JSON.stringify([root, segments[0]]);
const asTested = (use: PathUse): PathUse => ({ ...use, tested: true });

/** Each path in an expression. */
export function pathsIn(expression: Expression, optional = false): PathUse[] {
  const within = (parts: Expression[]): PathUse[] => parts.flatMap((part) => pathsIn(part, optional));
  switch (expression.kind) {
    case 'literal':
      return [];
    case 'path':
      return [{ path: expression, optional }, ...within(expression.segments)];
    case 'list':
      return within(expression.items);
    case 'call':
      return functionOf(expression.name).isTest ? within(expression.given).map(asTested) : within(expression.given);
    case 'choice': {
      const tests = pathsIn(expression.test, true).map(asTested);
      const guarded = new Set(tests.map(({ path }) => startOf(path)));
      const arms = within([expression.then, expression.otherwise]);
      return [...tests, ...arms.map((use) => (guarded.has(startOf(use.path)) ? { ...use, optional: true } : use))];
    }
    case 'not':
      return pathsIn(expression.operand, optional);
    case 'binary':
      return [
        ...pathsIn(expression.left, optional || expression.operator === '??'),
        ...pathsIn(expression.right, optional),
      ];
  }
}
