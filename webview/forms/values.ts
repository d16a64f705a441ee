import { coerceInput } from '../../src/language/inputs.ts';
import { messageOf } from '../../src/model/errors.ts';
import { asText, type Json, type JsonObject } from '../../src/model/json.ts';
import type { AnswerField } from '../../src/model/workflow/answer-schema.ts';

export interface FormField extends AnswerField {
  /** What to start from, in place of the default. */
  value?: Json;
  note?: string;
}

/** By the field's name: what is typed in it, or what is wrong with it. */
export type Texts = ReadonlyMap<string, string>;

export function isCheckbox({ input }: FormField): boolean {
  return input.type === 'boolean' && !input.enum && (!input.optional || input.default !== undefined);
}

function firstValue({ value, input }: FormField): Json | undefined {
  return value === undefined ? input.default : value;
}

export function textOf(field: FormField, texts: Texts): string {
  const first = firstValue(field);
  return texts.get(field.name) ?? (first !== undefined ? asText(first) : isCheckbox(field) ? 'false' : '');
}

function valueOf(field: FormField, text: string): Json | undefined {
  const { name, input } = field;
  const first = firstValue(field);
  if (first !== undefined && text === asText(first)) return first;
  if (text !== '') return coerceInput(name, input, text);
  if (input.enum?.includes('') && !input.optional) return '';
  if (input.default !== undefined) return typeof input.default === 'string' && !input.enum ? '' : input.default;
  if (input.optional) return undefined;
  throw new Error('This is required.');
}

export function readValues(fields: FormField[], texts: Texts): { values: JsonObject; faults: Texts } {
  const [values, faults] = [new Map<string, Json>(), new Map<string, string>()];
  for (const field of fields)
    try {
      const value = valueOf(field, textOf(field, texts));
      if (value !== undefined) values.set(field.name, value);
    } catch (error) {
      faults.set(field.name, messageOf(error).replace(`The input "${field.name}"`, 'This'));
    }
  return { values: Object.fromEntries(values), faults };
}

/** The parts of the engine's validation error that name a field. Only the engine checks a whole schema. */
export function faultsIn(refusal: string, fields: FormField[]): Texts {
  const parts = /": (.*)\. The run still waits\.$/s.exec(refusal)?.[1]?.split(/; (?=")/) ?? [];
  const faults = fields.flatMap(({ name }) => {
    const own = parts.filter((part) => part.startsWith(`"${name}" `) || part.startsWith(`"${name}.`));
    return own.length > 0
      ? [[name, own.map((part) => `${part.replace(`"${name}" `, 'This ')}.`).join(' ')] as const]
      : [];
  });
  return new Map(faults);
}
