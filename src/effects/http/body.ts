import { asText, isObject, parseJson } from '../../model/json.ts';
import { withoutOriginals } from '../../model/originals.ts';
import type { Effect, Piece } from '../../model/steps/effect.ts';
import { bytesOr } from '../capture-bytes.ts';
import { percentEncode } from './url.ts';

const [JSON_TYPE, FORM_TYPE] = ['application/json', 'application/x-www-form-urlencoded'];

/** Inside quotes a value is part of that string. Outside them it is one JSON value. */
function joinJson(pieces: readonly Piece[]): string {
  let quoted = false;
  const texts = pieces.map((piece) => {
    if (typeof piece === 'string') {
      for (const [token] of piece.matchAll(/\\.|"/gs)) if (token === '"') quoted = !quoted;
      return piece;
    }
    const text = asText(piece.value);
    if (piece.raw) return text;
    if (quoted) return JSON.stringify(text).slice(1, -1);
    return parseJson(text) === undefined ? JSON.stringify(text) : text;
  });
  return texts.join('');
}

function join(pieces: readonly Piece[], type: string): string {
  if (type.includes('json')) return joinJson(pieces);
  const escapeMarkup = (text: string): string =>
    text.replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);
  const escape = type.includes(FORM_TYPE) ? percentEncode : /xml|html/.test(type) ? escapeMarkup : String;
  return pieces
    .map((piece) => (typeof piece === 'string' ? piece : (piece.raw ? String : escape)(asText(piece.value))))
    .join('');
}

/** A body's content and content type. Values amid the author's text are escaped for that type, so they stay values. */
export function buildBody(
  body: NonNullable<Effect<'http'>['body']>,
  declared: string | null,
): { content: string | Buffer; type: string } {
  const bytes = bytesOr('value' in body && body.value, () => undefined);
  if (bytes) return { content: bytes, type: declared ?? 'application/octet-stream' };
  const first = 'pieces' in body ? body.pieces[0] : asText(body.value);
  const looksLikeJson = typeof first === 'string' && /^\s*(\{\s*("|\}|$)|\[\s*(["[{\]\d]|$))/.test(first);
  const isData = 'value' in body && typeof body.value !== 'string';
  const type = declared ?? (isData || looksLikeJson ? JSON_TYPE : 'text/plain; charset=utf-8');
  if ('pieces' in body) return { content: join(body.pieces, type.toLowerCase()), type };
  if (!isObject(body.value) || !type.toLowerCase().includes(FORM_TYPE)) return { content: asText(body.value), type };
  const fields = Object.entries(withoutOriginals(body.value)).flatMap(([name, value]) =>
    [value].flat().map((item): [string, string] => [name, asText(item)]),
  );
  return { content: new URLSearchParams(fields).toString(), type };
}
