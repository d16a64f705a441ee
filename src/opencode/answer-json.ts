import type { Json } from '../model/json.ts';

const FENCE = /^[ \t]*(`{3,})[ \t]*([^\s`]*)[^\n`]*\n([\s\S]*?)^[ \t]*\1`*[ \t]*\r?$/gm;

/** The JSON that an answer is, or else that of its last fence of JSON, which is where a model puts its conclusion. */
export function answerJson(answer: string): Json {
  const fenced = [...answer.matchAll(FENCE)]
    .filter(([, , language = '']) => /^(json\w?)?$/i.test(language))
    .map(([, , , body = '']) => body);
  for (const text of [answer, ...fenced.reverse()]) {
    try {
      return JSON.parse(text) as Json;
    } catch {
      continue;
    }
  }
  return null;
}
