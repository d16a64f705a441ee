import { isExactNumber } from '../../../model/exact-number.ts';
import { asText, isObject, member } from '../../../model/json.ts';

/** Deep equality that ignores the order of keys and takes `constructor` or `valueOf` for names like any other. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((x, i) => sameJson(x, b[i]));
  if (isExactNumber(a)) return isExactNumber(b) && asText(a) === asText(b);
  if (!isObject(a) || !isObject(b)) return a === b || Object.is(a, b);
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => sameJson(a[key], member(b, key)));
}
