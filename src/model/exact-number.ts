/**
 * A number that JavaScript would round or respell, such as a 19-digit id, `3.10` or `007`, as it was written. It is plain
 * JSON, so it crosses the journal, threads and Temporal unchanged. Every other number is a JavaScript number.
 */
export type ExactNumber = { $batonNumber: string };

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;
const YAML_NUMBER = /^([+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|0x[\da-f]+|0o[0-7]+)$/i;

/** The spelling is checked, since it is written into JSON text unquoted and the value may have come from outside. */
export function isExactNumber(value: unknown): value is ExactNumber {
  const spelling = (value as Partial<ExactNumber> | null | undefined)?.$batonNumber;
  return typeof spelling === 'string' && YAML_NUMBER.test(spelling);
}

export function isNumber(value: unknown): value is number | ExactNumber {
  return typeof value === 'number' || isExactNumber(value);
}

/** Undefined where the text is no number in JSON or YAML. */
export function numberSpelt(text: string): number | ExactNumber | undefined {
  if (!YAML_NUMBER.test(text)) return undefined;
  return String(Number(text)) === text && !isLongInteger(text) ? Number(text) : { $batonNumber: text };
}

/** A whole number that a JavaScript number cannot be trusted to hold. */
export function isLongInteger(text: string): boolean {
  return /^-?[1-9]\d{15,}$/.test(text) && !Number.isSafeInteger(Number(text));
}

/** Negative, zero or positive, for two spellings of numbers. Whole numbers are compared to their last digit. */
export function compareNumbers(left: string, right: string): number {
  const areWhole = [left, right].every((text) => /^\s*-?\d+\s*$/.test(text));
  return areWhole ? Number(BigInt(left) - BigInt(right)) : Number(left) - Number(right);
}

/** The nearest JavaScript number. */
export function nearestNumber(value: number | ExactNumber): number {
  return typeof value === 'number' ? value : Number(value.$batonNumber);
}

/** JSON has no number that is written `007` or `+4915`, so where the spelling is all that they mean, they are text there. */
export function jsonSpellingOf({ $batonNumber: text }: ExactNumber): string {
  if (JSON_NUMBER.test(text)) return text;
  const isCode = /^(\+|-?0\d)/.test(text) || Math.abs(Number(text)) > Number.MAX_SAFE_INTEGER;
  return isCode ? `"${text}"` : String(Number(text));
}
