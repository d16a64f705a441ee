import type { TObject } from '@sinclair/typebox';
import { Errors, ValueErrorType, type ValueError } from '@sinclair/typebox/errors';
import { Check } from '@sinclair/typebox/value';
import { parseDuration } from '../../model/duration.ts';
import { nearest, offer } from '../../model/errors.ts';
import { isNumber, nearestNumber } from '../../model/exact-number.ts';
import {
  asText,
  isObject,
  isScalar,
  mapValues,
  member,
  type Json,
  type JsonObject,
  type Path,
} from '../../model/json.ts';
import { requiredIn, wordsOf, type Field } from '../../model/steps/fields.ts';
import { isNumeric } from '../../model/workflow/workflow.ts';
import { parseBoolean, parseNumber } from '../inputs.ts';
import type { Checker } from './findings.ts';

const kinds: Record<string, string> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map of names and values',
};

function normaliseObject(value: JsonObject, schema: TObject, path: Path, checker: Checker): JsonObject {
  const result: JsonObject = {};
  for (const [name, item] of Object.entries(value)) {
    const field = member(schema.properties, name) as Field | undefined;
    if (field && item !== null) result[name] = normalise(item, field, [...path, name], checker);
    if (field) continue;
    const known = Object.keys(schema.properties);
    const suggestion = nearest(name, known);
    const message = `Unknown key "${name}".${offer(name, known)}`;
    checker.add({ code: 'unknown-key', message, path: [...path, name], atKey: true, within: [name], suggestion });
    // Read as the key that was meant, so that one typo gives one problem.
    if (suggestion && !(suggestion in value) && requiredIn(schema, value).includes(suggestion))
      result[suggestion] = normalise(item, schema.properties[suggestion]!, [...path, name], checker);
  }
  return result;
}

/** A map that fits none of a field's choices was meant as the one that is a map, so its faults are those of its keys. */
function mapChoiceOf(field: Field, value: unknown): Field | undefined {
  return isObject(value) ? (field.anyOf as Field[] | undefined)?.find(({ type }) => type === 'object') : undefined;
}

/** Reads a value as its author plainly meant it: a number where text is wanted, a word in another case, a list of one. */
function normalise(value: Json, field: Field, path: Path, checker: Checker): Json {
  const words = wordsOf(field);
  if (words)
    return words.find((word) => typeof value === 'string' && word.toLowerCase() === value.toLowerCase()) ?? value;
  if (field.anyOf) {
    const readings = (field.anyOf as Field[]).map(
      (choice) => [choice, normalise(value, choice, path, checker)] as const,
    );
    const fitting = readings.find(([choice, reading]) => Check(choice, reading));
    return (fitting ?? readings.find(([choice]) => choice === mapChoiceOf(field, value)))?.[1] ?? value;
  }
  if (isNumber(value) || typeof value === 'boolean') {
    if (field.type === 'string' || field.editor === 'prose') return checker.spelling(path) ?? asText(value);
    if (isNumber(value) && isNumeric(field.type as Json)) return nearestNumber(value);
  } else if (typeof value === 'string') {
    if (isNumeric(field.type as Json)) return (field.duration && parseDuration(value)) ?? parseNumber(value) ?? value;
    if (field.type === 'boolean') return parseBoolean(value) ?? value;
  }
  if (field.type === 'array') {
    const items = field.items as Field;
    if (Array.isArray(value)) return value.map((item, index) => normalise(item, items, [...path, index], checker));
    return items.type === 'string' && value !== null && isScalar(value)
      ? [normalise(value, items, path, checker)]
      : value;
  }
  if (field.type !== 'object' || !isObject(value)) return value;
  if (field.properties) return normaliseObject(value, field as TObject, path, checker);
  const [each] = Object.values(field.patternProperties as Record<string, Field>);
  return mapValues(value, (item, name) => normalise(item, each!, [...path, name], checker));
}

function report({ type, schema, path: pointer, value }: ValueError, base: Path, checker: Checker): void {
  const names = pointer.split('/').slice(1);
  const path = [...base, ...names.map((name) => (/^\d+$/.test(name) ? Number(name) : name.replace(/~1/g, '/')))];
  const field = schema as Field;
  const map = mapChoiceOf(field, value);
  if (map) return [...Errors(map, value)].forEach((error) => report(error, path, checker));
  const name = path.findLast((part) => typeof part === 'string');
  if (value === undefined) {
    // A description is Markdown, and a message is plain text.
    const message = `"${name}" is missing. ${field.description?.replaceAll('`', '"') ?? ''}`.trim();
    if (type === ValueErrorType.ObjectRequiredProperty) checker.add({ code: 'missing-key', message, path });
    return;
  }
  const empty =
    type === ValueErrorType.StringMinLength || (type === ValueErrorType.ArrayMinItems && field.minItems === 1);
  const least = field.minimum === undefined ? '' : `, ${field.minimum as number} or more`;
  const must = empty ? 'not be empty' : `be ${field.expected ?? `${kinds[field.type as string]}${least}`}`;
  const words = ((field.anyOf as Field[] | undefined) ?? [field]).flatMap((choice) => wordsOf(choice) ?? []);
  const suggestion = typeof value === 'string' ? nearest(value, words) : undefined;
  checker.add({ code: 'bad-value', message: `"${name}" must ${must}.`, path, suggestion });
}

/** The value in the shape of its schema, as far as it can be read so. `fits` says whether that was all the way. */
export function conform(
  value: JsonObject,
  schema: TObject,
  path: Path,
  checker: Checker,
): { value: JsonObject; fits: boolean } {
  const normal = normaliseObject(value, schema, path, checker);
  const fits: boolean = Check(schema, normal);
  if (!fits) for (const error of Errors(schema, normal)) report(error, path, checker);
  return { value: normal, fits };
}
