import { isObject, isScalar, type Json } from '../model/json.ts';

const MAX_CHARACTERS = 16_000;
/** Enough for an id, a status or a sentence. */
const MIN_TEXT = 200;
const MIN_ENTRIES = 20;

/** Truncates the middle, since a command's output has its subject at the start and its result at the end. */
export function truncateText(text: string, most = MAX_CHARACTERS): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  return `${text.slice(0, half)}[… ${text.length - 2 * half} characters left out …]${text.slice(-half)}`;
}

function shrink(value: Json, room: number): Json {
  if (typeof value === 'string') return truncateText(value, Math.max(room, MIN_TEXT));
  if (isScalar(value)) return value;
  if (room < 1) return '[… left out …]';
  const inner = room > MIN_TEXT ? room : room / 4;
  const all = Object.entries(value);
  const kept = all.slice(0, Math.max(room / 10, MIN_ENTRIES));
  const entries = kept.map(([name, item]): [string, Json] => [truncateText(name, MIN_TEXT), shrink(item, inner)]);
  if (kept.length < all.length) entries.push(['…', `[… ${all.length - kept.length} more left out …]`]);
  return isObject(value) ? Object.fromEntries(entries) : entries.map(([, item]) => item);
}

/** The value itself if it fits a model's context. Otherwise its longest texts and lists are truncated, with a note. */
export function truncateJson(value: object): Json {
  const whole = JSON.parse(JSON.stringify(value)) as Json;
  let result = whole;
  for (let room = MAX_CHARACTERS * 0.75; JSON.stringify(result).length > MAX_CHARACTERS; room /= 2)
    result = shrink(whole, room);
  return result;
}
