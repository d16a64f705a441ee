import { compareNumbers, isNumber } from '../exact-number.ts';
import { asText, isObject, type Json } from '../json.ts';

const LONGEST_SHOWN = 100;

export function kindOf(value: Json): string {
  if (value === null || typeof value === 'boolean') return String(value);
  if (typeof value === 'string') return 'text';
  if (Array.isArray(value)) return 'a list';
  return isObject(value) ? 'a map' : 'a number';
}

/** A value for a message. It is whole or only described, since a secret that was cut in two would not be masked. */
export function describeValue(value: Json): string {
  const text = typeof value === 'string' ? JSON.stringify(value) : asText(value);
  return text.length <= LONGEST_SHOWN ? text : `${kindOf(value)} that is too long to show`;
}

const spellsNumber = (value: Json): boolean =>
  typeof value === 'string' ? /^\s*-?\d+(\.\d+)?(e[+-]?\d+)?\s*$/i.test(value) : isNumber(value);

/** NaN unless both are numbers, or texts that spell one. */
function differenceOf(left: Json, right: Json): number {
  return spellsNumber(left) && spellsNumber(right) ? compareNumbers(asText(left), asText(right)) : NaN;
}

/** Commands print text, so a number or a boolean equals the text that spells it. Two texts must be the same text. */
export function equal(left: Json, right: Json): boolean {
  if (isNumber(left) || isNumber(right)) return differenceOf(left, right) === 0;
  return left === null || right === null ? left === right : asText(left) === asText(right);
}

/** NaN where the two have no order. */
export function order(left: Json, right: Json): number {
  const difference = differenceOf(left, right);
  if (!Number.isNaN(difference) || typeof left !== 'string' || typeof right !== 'string') return difference;
  return left < right ? -1 : Number(left > right);
}
