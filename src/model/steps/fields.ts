import { Type, type TSchema, type TString, type TUnsafe } from '@sinclair/typebox';
import { expectedDuration } from '../duration.ts';
import { member, type Json } from '../json.ts';

/**
 * How a field's `{{ }}` placeholders are filled in:
 * - `text`: a skipped step's outputs read as empty.
 * - `strict`: they have no value, because an empty piece would name another file or argument.
 * - `command`, `url`: strict, and the values are kept apart from the author's text, for the effect to escape.
 * - `body`: text, with values kept apart in the same way where they stand amid the author's text.
 * - `condition`: a key that a map lacks is false, and a path into what is no map is a fault.
 * - `data`: text, but a lone placeholder gives an output as it was printed or read, with its last newlines and odd bytes.
 * - `inputs`: text, and each member that is a lone placeholder keeps the same for the workflow that it is given to.
 * - `outputs`: text, for a field that takes whole steps' outputs and never reads one that is past the limit.
 */
export type TemplateMode = 'text' | 'strict' | 'command' | 'url' | 'body' | 'condition' | 'outputs' | 'data' | 'inputs';

/** What a field's schema says beyond JSON Schema. */
export interface FieldOptions {
  description: string;
  default?: Json;
  template?: TemplateMode;
  /** The control that edits it, where the type alone does not tell. */
  editor?: 'prose' | 'shell' | 'javascript' | 'json' | 'step' | 'steps' | 'step-ids' | 'answer' | 'prompt-file';
  /** The form for a field that takes any JSON: that of a JSON Schema, or rows for a list. */
  form?: 'schema' | 'list';
  /** The field that may be given in its place. Without that one, this one is required. */
  orElse?: string;
  /** The number is of milliseconds, and may be written as a duration, which lowering turns into one. */
  duration?: true;
  /** Ends the sentence "It must be …" in an error. */
  expected?: string;
}

export type Field = TSchema & Partial<FieldOptions>;

/** One of a few words, in any letter case. */
export function oneOf<const Word extends string>(words: readonly Word[], options: FieldOptions): TUnsafe<Word> {
  const literals = words.map((word) => Type.Literal(word));
  return Type.Unsafe<Word>(Type.Union(literals, { ...options, expected: `one of: ${words.join(', ')}` }));
}

export function wordsOf(field: Field): string[] | undefined {
  const words = ((field.anyOf as TSchema[] | undefined) ?? [field]).map((choice) => choice.const as unknown);
  return words.every((word) => typeof word === 'string') ? words : undefined;
}

export function anyJson<Value = Json>(options: FieldOptions): TUnsafe<Value> {
  return Type.Unsafe<Value>(Type.Any({ editor: 'json', ...options }));
}

export function jsonObject(options: FieldOptions): TUnsafe<Record<string, Json>> {
  return Type.Unsafe<Record<string, Json>>(Type.Record(Type.String(), Type.Any(), { editor: 'json', ...options }));
}

export function textMap(options: FieldOptions): TUnsafe<Record<string, string>> {
  return Type.Unsafe<Record<string, string>>(Type.Record(Type.String(), Type.String(), options));
}

const TEMPLATE = Type.String({ pattern: '\\{\\{' });

export function numberOrTemplate(minimum: number, options: FieldOptions): TUnsafe<number | string> {
  const choices = [Type.Number({ minimum }), TEMPLATE];
  const expected = `a number, ${minimum} or more`;
  return Type.Unsafe<number | string>(Type.Union(choices, { ...options, template: 'strict', expected }));
}

export function milliseconds(minimum: number, options: FieldOptions): TUnsafe<number> {
  return Type.Unsafe<number>(Type.Number({ ...options, minimum, duration: true, expected: expectedDuration(minimum) }));
}

export function millisecondsOrTemplate(minimum: number, options: FieldOptions): TUnsafe<number | string> {
  const choices = [Type.Number({ minimum, duration: true }), TEMPLATE];
  const expected = expectedDuration(minimum);
  return Type.Unsafe<number | string>(Type.Union(choices, { ...options, template: 'strict', expected }));
}

export const promptFile = Type.Optional(
  Type.String({
    description: 'A `.md` or `.txt` file that holds the prompt, by its path from this file.',
    editor: 'prompt-file',
  }),
);

/** The members that a map must have, given those that it has. */
export function requiredIn(map: Field, value?: unknown): string[] {
  const either = Object.entries((map.properties ?? {}) as Record<string, Field>).flatMap(([name, { orElse }]) =>
    orElse !== undefined && (member(value, orElse) ?? null) === null ? name : [],
  );
  return [...((map.required ?? []) as string[]), ...either];
}

/** An object that refuses unknown keys. */
export const cwdField = (what: string): TString =>
  Type.String({ description: `The folder that ${what} in, from the workspace.`, template: 'strict' });

export const closed = { additionalProperties: false } as const;
