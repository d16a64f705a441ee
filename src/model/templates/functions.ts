import { BatonError } from '../errors.ts';
import { asText, isObject, stringifyJson, type Json } from '../json.ts';
import { withoutOriginals } from '../originals.ts';
import { describeValue, equal } from './compare.ts';

interface TemplateFunction {
  /** How it is called, as completion and errors show it. */
  usage: string;
  description: string;
  arity: [least: number, most: number];
  /** Its value only tells something of its arguments, and holds no part of them. */
  isTest?: true;
  call(...values: Json[]): Json;
}

export const templateFunctions = {
  contains: {
    usage: 'contains(whole, part)',
    description: 'Whether a text holds another, a list an item, or a map a key.',
    arity: [2, 2],
    isTest: true,
    call(whole, part) {
      if (Array.isArray(whole)) return whole.some((item) => equal(item, part));
      if (whole === null || part === null) return false;
      return isObject(whole)
        ? Object.hasOwn(withoutOriginals(whole), asText(part))
        : asText(whole).includes(asText(part));
    },
  },
  join: {
    usage: "join(list, ', ')",
    description: 'The items of a list as one text, with a comma and a space between them unless another text is given.',
    arity: [1, 2],
    call(list, separator = ', ') {
      if (Array.isArray(list)) return list.map(asText).join(asText(separator));
      if (list === null) return null;
      const hint = typeof list === 'string' ? ` A shell step's "lines" or "json" gives one.` : '';
      throw new BatonError('bad-value', `join() takes a list, but was given ${describeValue(list)}.${hint}`);
    },
  },
  json: {
    usage: 'json(value)',
    description: 'A value as JSON text, so a text gets its quotes.',
    arity: [1, 1],
    call: (value) => stringifyJson(value),
  },
} satisfies Record<string, TemplateFunction>;

export type FunctionName = keyof typeof templateFunctions;

export const functionOf = (name: FunctionName): TemplateFunction => templateFunctions[name];

export const functionNames = Object.keys(templateFunctions) as FunctionName[];
