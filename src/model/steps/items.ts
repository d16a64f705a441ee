import { BatonError } from '../errors.ts';
import { isObject, mapValues, parseJson, stringifyJson, type Json, type JsonObject } from '../json.ts';
import { limits } from '../limits.ts';
import { withoutOriginals } from '../originals.ts';

const LONGEST_IN_NAME = 60;

/** Empty text is what a skipped step, or a search that found nothing, gives. */
const parsed = (value: Json): Json | undefined => (typeof value === 'string' ? parseJson(value.trim() || '[]') : value);

/** Why a map gives no combinations. A member that `isUnknown` is taken to be a list of one. */
export function matrixFault(matrix: JsonObject, isUnknown?: (value: Json) => boolean): string | undefined {
  const sizes: number[] = [];
  for (const [name, value] of Object.entries(withoutOriginals(matrix))) {
    const list = isUnknown?.(value) ? [value] : parsed(value);
    if (!Array.isArray(list))
      return `"items" is a map, so each of its values must be a list, but "${name}" is not. Put it in [ ], or name the list in the map that you mean.`;
    sizes.push(list.length);
  }
  if (sizes.length === 0) return '"items" is an empty map. Give it a list, or a map of lists.';
  if (sizes.includes(0) || sizes.reduce((product, size) => product * size) <= limits.combinations) return undefined;
  return `"items" has ${sizes.join(' × ')} combinations, past the limit of ${limits.combinations}. Shorten its lists.`;
}

/** The first name changes slowest, as in nested loops. */
function combinationsOf(matrix: JsonObject): Json[] {
  const fault = matrixFault(matrix);
  if (fault) throw new BatonError('bad-value', fault);
  const lists = Object.entries(withoutOriginals(matrix)).map(
    ([name, value]) => [name, parsed(value) as Json[]] as const,
  );
  if (lists.some(([, list]) => list.length === 0)) return [];
  return lists.reduce<JsonObject[]>(
    (items, [name, list]) => items.flatMap((item) => list.map((value) => ({ ...item, [name]: value }))),
    [{}],
  );
}

/** The items that an iterator's `items` gives, once its templates are filled in. */
export function listOf(items: Json, takesMatrix = true): Json[] {
  const value = parsed(items);
  if (Array.isArray(value)) return value;
  if (takesMatrix && isObject(value)) return combinationsOf(value);
  const found = typeof items === 'string' ? 'other text' : 'not a list';
  throw new BatonError('bad-value', `"items" must be a list or the JSON text of one, but is ${found}.`);
}

/** The lists of a matrix, for views to name its items by. A value is whole or null, since half a secret is not masked. */
export function matrixOf(items: Json): JsonObject | undefined {
  const matrix = parsed(items);
  if (!isObject(matrix)) return undefined;
  const brief = (value: Json): Json => (stringifyJson(value).length <= LONGEST_IN_NAME ? value : null);
  return mapValues(withoutOriginals(matrix), (list) => (parsed(list) as Json[]).map(brief));
}
