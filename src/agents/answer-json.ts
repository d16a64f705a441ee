import { parseJson, type Json } from '../model/json.ts';

const FENCE = /^[ \t]*(`{3,})[ \t]*([^\s`]*)[^\n`]*\n([\s\S]*?)^[ \t]*\1`*[ \t]*\r?$/gm;

/**
 * The JSON that an answer is, or else that of its last fence of JSON. A model puts its conclusion last,
 * so where that is broken, an earlier draft does not stand in for it.
 */
export function answerJson(answer: string): Json {
  let data = parseJson(answer);
  for (const [, , language = '', body = ''] of answer.matchAll(FENCE)) {
    if (language.toLowerCase() === 'json') data = parseJson(body);
    else if (language === '') data = parseJson(body) ?? data;
  }
  return data ?? null;
}
