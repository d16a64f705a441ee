import type { Json } from '../model/json.ts';

const FENCE = /^[ \t]*(`{3,})[ \t]*([^\s`]*)[^\n`]*\n([\s\S]*?)^[ \t]*\1`*[ \t]*\r?$/gm;

function parse(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/**
 * The JSON that an answer is, or else that of its last fence of JSON. A model puts its conclusion last,
 * so where that is broken, an earlier draft does not stand in for it.
 */
export function answerJson(answer: string): Json {
  let data = parse(answer);
  for (const [, , language = '', body = ''] of answer.matchAll(FENCE)) {
    if (language.toLowerCase() === 'json') data = parse(body);
    else if (language === '') data = parse(body) ?? data;
  }
  return data ?? null;
}
