import { BatonError, offer } from '../model/errors.ts';
import { compareNumbers, isLongInteger, isNumber, nearestNumber, numberSpelt } from '../model/exact-number.ts';
import { asText, isObject, isScalar, mapValues, member, parseJson, type Json, type JsonObject } from '../model/json.ts';
import { credentialsInInputs } from '../model/secrets/fields.ts';
import { asSecret, secretsAtPaths } from '../model/secrets/paths.ts';
import { credentialsIn } from '../model/secrets/variables.ts';
import { MASK } from '../model/templates/render.ts';
import { isRequired, type Input, type ValueType, type Workflow } from '../model/workflow/workflow.ts';

export function parseBoolean(text: string): boolean | undefined {
  if (/^\s*(true|yes|on|1)\s*$/i.test(text)) return true;
  return /^\s*(false|no|off|0)\s*$/i.test(text) ? false : undefined;
}

export function parseNumber(text: string): number | undefined {
  return /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i.test(text) && Number.isFinite(Number(text))
    ? Number(text)
    : undefined;
}

/** As it was typed, where JSON could spell it so. */
function parseExactNumber(text: string): Json | undefined {
  const value = parseJson(text);
  return isNumber(value) ? value : parseNumber(text);
}

const parseInteger = (text: string): Json | undefined =>
  isLongInteger(text.trim()) ? numberSpelt(text.trim()) : parseNumber(text);

const isInteger = (value: Json): boolean =>
  Number.isSafeInteger(value) || (isNumber(value) && isLongInteger(asText(value)));

const types: Record<
  ValueType,
  { is: (value: Json) => boolean; parse: (text: string) => Json | undefined; like: string }
> = {
  string: { is: (value) => typeof value === 'string', parse: (text) => text, like: 'text' },
  number: {
    is: (value) => isNumber(parseJson(asText(value))) && isNumber(value),
    parse: parseExactNumber,
    like: 'a number, such as 2.5',
  },
  integer: { is: isInteger, parse: parseInteger, like: 'a whole number' },
  boolean: { is: (value) => typeof value === 'boolean', parse: parseBoolean, like: 'true or false' },
  array: { is: Array.isArray, parse: parseJson, like: 'a JSON list, such as ["a", "b"]' },
  object: { is: isObject, parse: parseJson, like: 'a JSON object, such as {"a": 1}' },
};

/** With no declared type, text becomes a number only if that prints back the same. */
function infer(text: string): Json {
  if (text === 'true' || text === 'false') return text === 'true';
  if (/^[[{]/.test(text)) return parseJson(text) ?? text;
  return String(parseNumber(text) ?? '') === text && text !== '' ? Number(text) : text;
}

function boundMissed({ minimum = -Infinity, maximum = Infinity, filled }: Input, value: Json): string | undefined {
  if (typeof value === 'string') return filled && value.trim() === '' ? 'not be empty' : undefined;
  if (!isNumber(value)) return undefined;
  const number = nearestNumber(value);
  return number < minimum ? `be at least ${minimum}` : number > maximum ? `be at most ${maximum}` : undefined;
}

/** What a given value means for an input. Throws a BatonError that says what is wanted, and never repeats the value. */
export function coerceInput(name: string, input: Input, given: Json, typed = typeof given === 'string'): Json {
  const type = input.type && types[input.type];
  let value: Json | undefined = given;
  if (type && given !== null && isScalar(given)) value = type.is(given) ? given : type.parse(asText(given));
  else if (typed) value = infer(given as string);
  if (value === undefined || (type && !type.is(value)))
    throw new BatonError('bad-input', `The input "${name}" must be ${type?.like}.`);
  const wanted = boundMissed(input, value);
  if (wanted) throw new BatonError('bad-input', `The input "${name}" must ${wanted}.`);
  if (!input.enum) return value;
  const text = asText(value);
  const choice =
    input.enum.find((allowed) => asText(allowed) === text) ??
    input.enum.find((allowed) => asText(allowed).toLowerCase() === text.toLowerCase()) ??
    input.enum.find((allowed) => isNumber(allowed) && isNumber(value) && compareNumbers(asText(allowed), text) === 0);
  if (choice !== undefined) return choice;
  throw new BatonError('bad-input', `The input "${name}" must be one of: ${input.enum.map(asText).join(', ')}.`);
}

export function usageOf({ id, inputs }: Pick<Workflow, 'id' | 'inputs'>): string {
  const words = Object.entries(inputs).map(([name, input]) => {
    const word = `${name}=<${input.enum?.map(asText).join('|') ?? input.type ?? 'value'}>`;
    return isRequired(input) && input.from !== 'stagedDiff' ? word : `[${word}]`;
  });
  return ['baton run', id, ...words].join(' ');
}

/** What is wrong with the names of the inputs that a workflow is given. */
export function nameFaults({ inputs, openInputs }: Workflow, names: readonly string[]): string[] {
  const unknown = openInputs ? [] : names.filter((name) => !Object.hasOwn(inputs, name));
  const missing = Object.entries(inputs)
    .filter(([name, input]) => isRequired(input) && !names.includes(name))
    .map(([name, { type }]) => (type ? `${name} (${type})` : name));
  return [
    ...unknown.map((name) => `There is no input "${name}".${offer(name, Object.keys(inputs))}`),
    ...(missing.length > 0 ? [`Missing input${missing.length > 1 ? 's' : ''}: ${missing.join(', ')}.`] : []),
  ];
}

/** The inputs of a run, with defaults filled in. All that is wrong with them is said at once. */
export function resolveInputs(
  workflow: Workflow,
  given: { inputs?: JsonObject; typed?: Record<string, string> },
): JsonObject {
  const values = new Map<string, Json>();
  const all = { ...given.inputs, ...given.typed };
  const faults = nameFaults(workflow, Object.keys(all));
  for (const [name, input] of Object.entries(workflow.inputs))
    if (input.default !== undefined) values.set(name, input.default);
  for (const [name, value] of Object.entries(all)) {
    const input = (member(workflow.inputs, name) ?? {}) as Input;
    try {
      values.set(name, coerceInput(name, input, value, member(given.typed, name) !== undefined));
    } catch (error) {
      faults.push((error as BatonError).message);
    }
  }
  if (faults.length === 0) return Object.fromEntries(values);
  throw new BatonError(
    'bad-input',
    [`Cannot run "${workflow.id}".`, ...faults, `Usage: ${usageOf(workflow)}`].join('\n'),
  );
}

/** The secrets among a workflow's inputs and variables: those that it lists, and those that a name or a form marks. */
export function secretsOf(workflow: Workflow, inputs: JsonObject, env: Record<string, string>): Json[] {
  const listed = workflow.secrets.flatMap((name) => {
    const value = member(inputs, name) ?? (name.startsWith('env.') ? member(env, name.slice(4)) : undefined);
    if (value !== undefined) return asSecret(name, value);
    return name.startsWith('[') ? secretsAtPaths(inputs, [name]) : [];
  });
  const variables = Object.entries(env).flatMap(([name, value]) => credentialsIn(name, value));
  return [...listed, ...variables, ...credentialsInInputs(inputs)];
}

/** A workflow or its entry, as it may be printed. */
export function withMaskedDefaults<Whole extends Pick<Workflow, 'inputs' | 'secrets'>>(whole: Whole): Whole {
  const isSecret = (name: string, value: Json): boolean =>
    whole.secrets.includes(name) || credentialsInInputs({ [name]: value }).length > 0;
  const inputs = mapValues(whole.inputs, (input, name) =>
    input.default !== undefined && isSecret(name, input.default) ? { ...input, default: MASK } : input,
  );
  return { ...whole, inputs };
}
