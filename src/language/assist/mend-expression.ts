import { nearest } from '../../model/errors.ts';
import { roots } from '../../model/templates/expression.ts';
import { parseTemplate } from '../../model/templates/template.ts';
import { parseBoolean } from '../inputs.ts';

/** The type that a path is known to have. */
export type TypeOf = (path: string) => string | undefined;

const QUOTED = String.raw`'[^']*'|"[^"]*"`;
const OPERATOR = String.raw`[=!]==?|[<>]=?|=|&&|\|\||\?\?|[!()]|(?<![^\s)])(?:and|or|not)(?![^\s(])`;
/** An operator, or else all up to the next one. */
const TOKEN = new RegExp(String.raw`\s*(?:(${OPERATOR})|((?:\{\{.*?\}\}|${QUOTED}|(?!${OPERATOR})[^])+))`, 'giy');
const PATH = new RegExp(String.raw`^(?:${roots.join('|')})[.[]\S+$`);
const NAMES_PATH = new RegExp(String.raw`\{\{|\}\}|\b(?:${roots.join('|')})[.[]`);
const WORDS: Record<string, string> = { and: '&&', or: '||', '=': '==', '===': '==', '!==': '!=' };
const COMPARES = /^(?:[=!]=|[<>]=?|\?\?)$/;

/** An operand is an `expression` already, or `bare` text whose meaning depends on what it is compared with. */
type Token = { kind: 'operator' | 'expression' | 'bare'; text: string };

function operandOf(text: string): Token | undefined {
  const inner = /^(['"]?)\{\{\s*((?:(?!\}\}).)*?)\s*\}\}\1$/.exec(text)?.[2];
  if (inner !== undefined) return { kind: 'expression', text: /[\s=<>&|?]/.test(inner) ? `(${inner})` : inner };
  if (PATH.test(text) || (new RegExp(`^(?:${QUOTED})$`).test(text) && !text.includes('{{')))
    return { kind: 'expression', text };
  // Text that is joined to a value, or a misspelt path, is not for a fix to guess at.
  const root = /^(\w{4,})\.\w/.exec(text)?.[1];
  return NAMES_PATH.test(text) || (root && nearest(root, roots)) ? undefined : { kind: 'bare', text };
}

function tokensOf(source: string): Token[] | undefined {
  const tokens = [...source.trim().matchAll(TOKEN)].map(([, operator, operand]): Token | undefined => {
    const word = operator?.toLowerCase();
    return word ? { kind: 'operator', text: WORDS[word] ?? word } : operandOf(operand!.trim());
  });
  return tokens.every((token) => token !== undefined) ? tokens : undefined;
}

/** The literals that bare text may mean, where it stands opposite a value of this type. */
function literalsOf(text: string, operator: string, type: string | undefined): string[] {
  const quoted = text.includes("'") || text.includes('\\') ? JSON.stringify(text) : `'${text}'`;
  const isEquality = /^[=!]=$/.test(operator);
  const word = text.toLowerCase();
  const truth = type === 'boolean' || word === 'true' || word === 'false' ? parseBoolean(text) : undefined;
  // A program may well print `True`, which is not the text of `true`.
  if (truth !== undefined)
    return isEquality && type === 'string' && word !== text ? [`${truth}`, quoted] : [`${truth}`];
  if (word === 'null' || (text === 'None' && type !== 'string')) return ['null'];
  // As a number, the version 1.10 would equal 1.1.
  const isNumber = /^-?\d+(?:\.\d+)?$/.test(text);
  const isAmount = String(Number(text)) === text || /^[<>]/.test(operator) || type === 'number' || type === 'integer';
  return [isNumber && isAmount ? text : quoted];
}

function comparison(left: Token, operator: string, right: Token, typeOf: TypeOf): string | undefined {
  if (left.kind === 'bare' && right.kind === 'bare') return undefined;
  const meanings = ({ kind, text }: Token, other: Token): string[] =>
    kind === 'bare' ? literalsOf(text, operator, typeOf(other.text)) : [text];
  const all = meanings(left, right).flatMap((one) =>
    meanings(right, left).map((other) => `${one} ${operator} ${other}`),
  );
  return all.length === 1 ? all[0] : `(${all.join(operator === '==' ? ' || ' : ' && ')})`;
}

/**
 * The placeholder that an expression in the manner of Python or a shell was meant as: with its bare words quoted, its
 * operators ours, and no braces inside. Undefined where that is not plain.
 */
export function mendExpression(source: string, typeOf: TypeOf): string | undefined {
  const tokens = tokensOf(source) ?? [];
  const parts: string[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const [token, operator, right] = [tokens[at]!, tokens[at + 1]?.text ?? '', tokens[at + 2]];
    let part: string | undefined = /^(?:&&|\|\||[=!]=|[<>]=?|\?\?)$/.test(token.text) ? ` ${token.text} ` : token.text;
    if (token.kind !== 'operator' && COMPARES.test(operator) && right && right.kind !== 'operator') {
      part = comparison(token, operator, right, typeOf);
      if (part && parts.at(-1) === 'not') part = `(${part})`;
      at += 2;
    } else if (token.kind === 'bare') {
      const before = tokens[at - 1]?.text ?? '';
      const literal = literalsOf(token.text, before, undefined)[0]!;
      part = COMPARES.test(before) || !/^['"]/.test(literal) ? literal : undefined;
    }
    if (part === undefined) return undefined;
    parts.push(part);
  }
  const mended = `{{${parts.map((part) => (part === 'not' ? '!' : part)).join('')}}}`;
  const [only, ...more] = parseTemplate(mended).parts;
  return typeof only === 'object' && more.length === 0 ? mended : undefined;
}
