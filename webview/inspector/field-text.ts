import type { Field } from '../../src/model/fields.ts';
import { asText, type Json } from '../../src/model/json.ts';

const ACRONYMS: Record<string, string> = {
  id: 'ID',
  url: 'URL',
  cwd: 'Working folder',
  env: 'Environment',
  durationMs: 'Duration',
};

/** `failOnError` reads "Fail on error". */
export function titleOf(name: string): string {
  const words = name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return Object.hasOwn(ACRONYMS, name) ? ACRONYMS[name]! : words.charAt(0).toUpperCase() + words.slice(1);
}

/** A list of strings is edited as lines. */
export function isLines(field: Field): boolean {
  return field.type === 'array' && (field.items as Field).type === 'string';
}

export function textOf(field: Field, value: Json | undefined): string {
  if (value === undefined) return '';
  if (isLines(field) && Array.isArray(value)) return value.map(asText).join('\n');
  return typeof value === 'string' ? value : JSON.stringify(value, null, 2);
}

/** What typed text means for a field. Nothing typed removes the field. Throws where it can mean nothing. */
export function valueOf(field: Field, text: string, before: Json | undefined): Json | undefined {
  if (text.trim() === '') return undefined;
  if (field.type === 'string') return text;
  if (isLines(field)) return text.split('\n').filter((line) => line.trim() !== '');
  // Text that is to be written as it stands stays text, even where it reads as JSON.
  if (field.editor === 'prose' && typeof before !== 'object') return text;
  try {
    return JSON.parse(text) as Json;
  } catch {
    if (field.type === undefined) return text;
    throw new Error(
      `It must be ${field.expected ?? (field.type === 'integer' || field.type === 'number' ? 'a number' : 'valid JSON')}.`,
    );
  }
}
