import { parseDuration } from '../../src/model/duration.ts';
import { isNumber } from '../../src/model/exact-number.ts';
import { asText, isScalar, parseJson, stringifyJson, type Json } from '../../src/model/json.ts';
import type { Field } from '../../src/model/steps/fields.ts';

const TITLES: Record<string, string> = {
  id: 'ID',
  url: 'URL',
  cwd: 'Working folder',
  env: 'Environment',
  enum: 'Allowed values',
  timezone: 'Time zone',
  durationMs: 'Duration',
  maxCost: 'Max cost ($)',
};

/** `failOnError` reads "Fail on error". */
export function titleOf(name: string): string {
  const words = name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return Object.hasOwn(TITLES, name) ? TITLES[name]! : words.charAt(0).toUpperCase() + words.slice(1);
}

export function textOf(value: Json | undefined): string {
  if (value === undefined || value === null) return '';
  return isScalar(value) ? asText(value) : stringifyJson(value, 2);
}

/** Whether a field takes any JSON, so that what is typed decides the type. */
const takesAny = (field: Field): boolean => !field.type && !field.anyOf && field.editor !== 'prose';

/** Text that spells out a list or a map, which the author chose to keep as text. */
const isJsonText = (value: Json | undefined): boolean => typeof value === 'string' && !isScalar(parseJson(value));

/** Whether typed text means itself. Quotes are part of it, unless they keep a value such as `"true"` or `""` as text. */
function isPlainText(text: string): boolean {
  const value = parseJson(text);
  return value === undefined || (typeof value === 'string' && value !== '' && isPlainText(value));
}

/** What a field's box shows. Typing that again gives the same value. */
export function textIn(field: Field, value: Json | undefined): string {
  if (!takesAny(field) || isJsonText(value)) return textOf(value);
  return value === null || (typeof value === 'string' && !isPlainText(value)) ? stringifyJson(value) : textOf(value);
}

/** Parses typed text for a field. Empty text removes the field, and invalid text throws. */
export function valueOf(field: Field, text: string, before: Json | undefined): Json | undefined {
  if (field.type === 'string') return text || undefined;
  if (text.trim() === '') return undefined;
  // Prose stays text, even where it parses as JSON.
  if (field.editor === 'prose' && before !== null && isScalar(before)) return text;
  if (field.duration && parseDuration(text) !== undefined) return text.trim();
  const value = parseJson(text);
  if (field.type === undefined) return isPlainText(text) || (isJsonText(before) && isJsonText(text)) ? text : value;
  const numeric = field.type === 'integer' || field.type === 'number';
  if (numeric ? isNumber(value) : value !== undefined) return value;
  throw new Error(`It must be ${field.expected ?? (numeric ? 'a number' : 'valid JSON')}.`);
}
