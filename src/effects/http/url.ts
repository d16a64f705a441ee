import { BatonError } from '../../model/errors.ts';
import { asText } from '../../model/json.ts';
import type { Piece } from '../../model/steps/effect.ts';

const refuse = (message: string): BatonError => new BatonError('bad-url', message);

/** The round trip through bytes replaces a lone surrogate, on which encoding would throw. */
export const percentEncode = (text: string): string => encodeURIComponent(Buffer.from(text).toString());

function encodeAfter(before: string, text: string, next: Piece | undefined): string {
  const encoded = percentEncode(text);
  if (/[?#]/.test(before)) return encoded;
  if (!/^[^/]*\/\/[^/]*$/.test(before)) return encoded.replaceAll('%2F', '/');
  const extendsHost = /[^/:@._-]$/.test(before) && (typeof next !== 'string' || /^[/?#]/.test(next));
  if (!extendsHost) return encoded.replace(/%3A(?=\d+$)/, ':');
  // Otherwise `https://example.com{{path}}` could be turned into another host.
  if (text === '' || text.startsWith('/')) return encoded.replaceAll('%2F', '/');
  throw refuse('A value that follows the host of a URL must start with "/". Write the "/" in the URL itself.');
}

const countDotDots = (url: string): number =>
  url
    .replace(/[?#].*/s, '')
    .split('/')
    .filter((part) => /^(\.|%2e){2}$/i.test(part)).length;

/** A value at the start is the base. No later value can change the host, go up the path or add to the query. */
export function buildUrl(pieces: readonly Piece[]): URL {
  let [url, authored] = ['', ''];
  pieces.forEach((piece, index) => {
    const text = typeof piece === 'string' ? piece : asText(piece.value);
    const isBase = url.trim() === '';
    const asWritten = typeof piece === 'string' || piece.raw === true || isBase;
    const next = pieces[index + 1];
    const base = typeof next === 'string' && next.startsWith('/') ? text.trim().replace(/\/$/, '') : text.trim();
    const added = !asWritten ? encodeAfter(url, text, next) : isBase && typeof piece !== 'string' ? base : text;
    url += added;
    authored += asWritten ? added : 'x';
  });
  if (countDotDots(url) > countDotDots(authored)) throw refuse('A value in the path of a URL may not hold "..".');
  const parsed = URL.canParse(url) ? new URL(url) : undefined;
  if (parsed && /^https?:$/.test(parsed.protocol)) return parsed;
  throw refuse('"url" did not come to a valid address that starts with http:// or https://.');
}
