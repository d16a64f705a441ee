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

/** What starts an object or a list of objects, and what starts any list. Other brackets are prose, such as `{really}` and `[sic]`. */
const STARTS = { objects: /\{\s*"|\[\s*\{/g, array: /\[\s*(?:[[{"\d]|-\d|true|false|null)/g };

/** Where the brackets that open at `start` have all closed, or else the text's end. */
function endOf(text: string, start: number): number {
  let [depth, inString] = [0, false];
  for (let at = start; at < text.length; at++) {
    const sign = text[at]!;
    if (inString && sign === '\\') at++;
    else if (sign === '"') inString = !inString;
    else if (!inString && '[{'.includes(sign)) depth++;
    else if (!inString && ']}'.includes(sign) && --depth === 0) return at + 1;
  }
  return text.length;
}

/**
 * The last JSON of a kind in the sentences of an answer that has no fence of JSON. An empty list is never taken, since
 * prose about code is full of them, and one would pass for a clean review.
 */
export function jsonInProse(answer: string, kind: keyof typeof STARTS): Json {
  if ([...answer.matchAll(FENCE)].some(([, , language]) => language?.toLowerCase() === 'json')) return null;
  const [prose, start] = [answer.replace(FENCE, ''), new RegExp(STARTS[kind])];
  let last = '';
  for (let match; (match = start.exec(prose));)
    last = prose.slice(match.index, (start.lastIndex = endOf(prose, match.index)));
  return parseJson(last) ?? null;
}
