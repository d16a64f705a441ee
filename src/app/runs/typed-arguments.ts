import { BatonError, messageOf } from '../../model/errors.ts';
import { parseJsonOrThrow, type Json } from '../../model/json.ts';

export function jsonArgument(what: string, text: string): Json {
  try {
    return parseJsonOrThrow(text);
  } catch (error) {
    const place = / at position \d+/.exec(messageOf(error))?.[0] ?? '';
    throw new BatonError('bad-usage', `${what} is not valid JSON${place}. Write it like '{"name": "value"}'.`);
  }
}

export function typedInputs(words: readonly string[]): Record<string, string> {
  const pairs = words.map((word, index) => {
    const at = word.indexOf('=');
    if (at > 0) return [word.slice(0, at), word.slice(at + 1)] as const;
    throw new BatonError(
      'bad-usage',
      `Input ${index + 1} is not written as name=value. Put a value with spaces in quotes.`,
    );
  });
  const twice = pairs.find(([name], index) => pairs.findIndex(([other]) => other === name) < index);
  if (twice) throw new BatonError('bad-usage', `The input "${twice[0]}" is given twice. Give a list as JSON.`);
  return Object.fromEntries(pairs);
}
