import { isObject, type Json } from '../model/json.ts';

const MOST_CHARACTERS = 16_000;
/** Enough for an id, a status or a sentence. */
const LEAST_TEXT = 200;
const LEAST_ENTRIES = 20;

/** Keeps both ends, since a command says what it does first and how it went last. */
export function clipped(text: string, most = MOST_CHARACTERS): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  return `${text.slice(0, half)}[… ${text.length - 2 * half} characters left out …]${text.slice(-half)}`;
}

function shrunk(value: Json, room: number): Json {
  if (typeof value === 'string') return clipped(value, Math.max(room, LEAST_TEXT));
  if (typeof value !== 'object' || value === null) return value;
  if (room < 1) return '[… left out …]';
  const inner = room > LEAST_TEXT ? room : room / 4;
  const all = Object.entries(value);
  const kept = all.slice(0, Math.max(room / 10, LEAST_ENTRIES));
  const entries = kept.map(([name, item]): [string, Json] => [clipped(name, LEAST_TEXT), shrunk(item, inner)]);
  if (kept.length < all.length) entries.push(['…', `[… ${all.length - kept.length} more left out …]`]);
  return isObject(value) ? Object.fromEntries(entries) : entries.map(([, item]) => item);
}

/** The value itself where it suits a model's context. Otherwise its longest texts and lists are cut, and say so. */
export function bounded(value: object): Json {
  const whole = JSON.parse(JSON.stringify(value)) as Json;
  let result = whole;
  for (let room = MOST_CHARACTERS * 0.75; JSON.stringify(result).length > MOST_CHARACTERS; room /= 2)
    result = shrunk(whole, room);
  return result;
}
