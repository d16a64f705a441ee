import { asText, isScalar, type Json, type JsonObject } from '../json.ts';

const MOST_LEAVES = 2000;

export interface Leaf {
  path: string[];
  text: string;
}

/** The single values in a run's inputs, the shallowest first. A path leaves out the indexes of lists. */
export function leavesOf(inputs: JsonObject): Leaf[] {
  const queue: [string[], Json][] = [[[], inputs]];
  const leaves: Leaf[] = [];
  for (const [path, value] of queue) {
    if (!isScalar(value)) {
      const inner = Object.entries(value).slice(0, Math.max(0, MOST_LEAVES - queue.length));
      for (const [name, item] of inner) queue.push([Array.isArray(value) ? path : [...path, name], item]);
    } else if (value !== null && value !== '') leaves.push({ path, text: asText(value) });
  }
  return leaves;
}

/** Text on one line, of at most `most` characters. */
export function clipped(text: string, most: number): string {
  const letters = [
    ...text
      .trim()
      .slice(0, 8 * most)
      .replace(/[\s\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, ' '),
  ];
  return letters.length > most
    ? `${letters
        .slice(0, most - 1)
        .join('')
        .trimEnd()}…`
    : letters.join('');
}
