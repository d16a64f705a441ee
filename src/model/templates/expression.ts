import jsep from 'jsep';
import { numberSpelt } from '../exact-number.ts';
import type { Json } from '../json.ts';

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

function convert(expression: jsep.Expression): Expression {
  const node = expression as jsep.CoreExpression;
  switch (node.type) {
    case 'Literal':
      return literal(typeof node.value === 'number' ? numberSpelt(node.raw)! : (node.value as Json));
    case 'MemberExpression':
      return convertMember(node);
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
    `Only paths, literals and ! ${operators.join(' ')} may stand in {{ }}. An eval step can compute more`,
  );
}

/** Parses what stands between `{{` and `}}`. Throws a plain Error that says what is wrong. */
export function parseExpression(source: string): { expression: Expression; raw: boolean } {
  const node = jsep(source) as jsep.CoreExpression;
  const raw = node.type === 'CallExpression' && node.callee.name === 'raw' && node.arguments.length === 1;
  return { expression: convert(raw ? node.arguments[0]! : node), raw };
}

/** Each path in an expression. One that is `optional` stands left of `??`. */
export function pathsIn(expression: Expression, optional = false): { path: PathExpression; optional: boolean }[] {
  switch (expression.kind) {
    case 'literal':
      return [];
    case 'path':
      return [{ path: expression, optional }, ...expression.segments.flatMap((segment) => pathsIn(segment, optional))];
    case 'not':
      return pathsIn(expression.operand, optional);
    case 'binary':
      return [
        ...pathsIn(expression.left, optional || expression.operator === '??'),
        ...pathsIn(expression.right, optional),
      ];
  }
}
