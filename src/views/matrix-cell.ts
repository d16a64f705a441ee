import { asText, type JsonObject } from '../model/json.ts';

/** The values of a matrix's item, such as `mac, 20`. Undefined where a whole list is masked. */
export function cellOf(matrix: JsonObject, index: number): string | undefined {
  const values: string[] = [];
  let rest = index;
  for (const [name, list] of Object.entries(matrix).reverse()) {
    if (!Array.isArray(list)) return undefined;
    const at = rest % list.length;
    values.unshift(list[at] === null ? `${name} ${at}` : asText(list[at]!).replace(/\s+/g, ' '));
    rest = Math.floor(rest / list.length);
  }
  return values.join(', ');
}
