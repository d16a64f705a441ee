import { asText, type JsonObject } from '../model/json.ts';

const LONGEST_VALUE = 60;

/** A run's inputs on one line, as they would be typed: `env=staging, dry=true`. */
export function inputsLine(inputs: JsonObject): string {
  const pairs = Object.entries(inputs).map(([name, value]) => {
    const text = asText(value).replace(/\s+/g, ' ');
    return `${name}=${text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text}`;
  });
  return pairs.join(', ');
}
