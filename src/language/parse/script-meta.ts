import type { AnyNode, Program, Property } from 'acorn';
import type { Json, Path } from '../../model/json.ts';
import { faultAt } from './agent-script-syntax.ts';
import type { ScriptFault, Span } from './source-document.ts';

const NOT_LITERAL =
  '"meta" is read without running the script, so write its values out: no variables, calls or spreads.';

function nameOf({ key, computed }: Property): string | undefined {
  if (computed) return undefined;
  return key.type === 'Identifier' ? key.name : key.type === 'Literal' ? String(key.value) : undefined;
}

/**
 * The value of a literal expression. Each part that would have to be evaluated is reported in `faults`, and becomes
 * null.
 */
export function literalOf(node: AnyNode, faults: ScriptFault[]): Json {
  const refuse = (part: AnyNode): null => (faults.push(faultAt(part, 'bad-meta', NOT_LITERAL)), null);
  const read = (part: AnyNode | null): Json => part && literalOf(part, faults);
  if (node.type === 'Literal' && !node.regex && !node.bigint) return node.value as Json;
  if (node.type === 'ArrayExpression') return node.elements.map(read);
  if (node.type === 'TemplateLiteral') {
    const values = node.expressions.map((part) => read(part) as string);
    return node.quasis.map(({ value }, index) => `${value.cooked}${values[index] ?? ''}`).join('');
  }
  if (node.type === 'UnaryExpression' && node.operator === '-') return -Number(read(node.argument));
  if (node.type === 'BinaryExpression' && node.operator === '+')
    return (read(node.left) as string) + (read(node.right) as string);
  if (node.type === 'BinaryExpression' && node.operator === '*')
    return Number(read(node.left)) * Number(read(node.right));
  if (node.type !== 'ObjectExpression') return refuse(node);
  const entries = node.properties.flatMap((part): [string, Json][] => {
    const name = part.type === 'Property' ? nameOf(part) : undefined;
    return name === undefined ? (refuse(part) ?? []) : [[name, read((part as Property).value)]];
  });
  return Object.fromEntries(entries);
}

export function spanAt(node: AnyNode | null | undefined, [first, ...rest]: Path, part: string): Span | undefined {
  if (!node || first === undefined) return node ? { start: node.start, end: node.end } : undefined;
  if (node.type === 'ArrayExpression') return spanAt(node.elements[Number(first)], rest, part);
  if (node.type !== 'ObjectExpression') return undefined;
  const found = node.properties.findLast(
    (each): each is Property => each.type === 'Property' && nameOf(each) === first,
  );
  return spanAt(rest.length === 0 && part === 'key' ? found?.key : found?.value, rest, part);
}

/** What `meta` is set to at the top level. */
export function metaNode(program: Program): AnyNode | undefined {
  const declared = program.body.flatMap((node) => {
    const statement = node.type === 'ExportNamedDeclaration' ? node.declaration : node;
    return statement?.type === 'VariableDeclaration' ? statement.declarations : [];
  });
  return declared.find(({ id }) => id.type === 'Identifier' && id.name === 'meta')?.init ?? undefined;
}

/** The span that exports `meta` alone. Without that text, the statement is valid in a function's body. */
export function metaExport(node: AnyNode): Span | undefined {
  if (node.type !== 'ExportNamedDeclaration' || node.source) return undefined;
  const { declaration, specifiers, start, end } = node;
  const names =
    declaration?.type === 'VariableDeclaration'
      ? declaration.declarations.map(({ id }) => id)
      : specifiers.flatMap(({ local, exported }) => [local, exported]);
  const onlyMeta = names.length > 0 && names.every((name) => name.type === 'Identifier' && name.name === 'meta');
  return onlyMeta ? { start, end: declaration?.start ?? end } : undefined;
}
