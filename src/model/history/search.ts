import { BatonError } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import type { RunSummary } from '../run/summary.ts';
import { dayOf, daysNamed, isInRange, type Day, type DayRange } from './days.ts';
import { leavesOf } from './input-leaves.ts';

const [LONGEST_VALUE, LONGEST_TEXT] = [4000, 40_000];

/** Fewer digits would be the start of some id in any long history. */
export const SHORTEST_ID = 4;

/** Scripts that put no spaces between words count each letter as one. */
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}';
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}])+`, 'gu');
const TERM = /(?:"[^"]*"?|[^\s"])+/g;

/** Text to look for, anywhere or in one input. */
export interface Term {
  text: string;
  input?: string;
  /** The text may also be the start of a run's id or of a commit. */
  mayBeId: boolean;
}

/** A run must match all of it. */
export interface Search extends DayRange {
  terms: Term[];
}

/** What a search sees of a run, without case or accents. */
export interface Searchable {
  day: Day;
  ids: string[];
  texts: { input?: string; text: string }[];
}

const folded = (text: string): string =>
  text.normalize('NFKD').replace(/\p{M}/gu, '').replace(/\s+/g, ' ').toLowerCase();

export const wordsOf = (text: string): string[] => text.match(WORD) ?? [];

/** A number matches only itself, or 42 would be lost among the 4200s. Any other word matches by its start. */
export const isWholeWord = (word: string): boolean => /^\d+$/.test(word);

function rangeOf(term: string, today: Day): DayRange | undefined {
  const [, bound, date] = /^(since|until):(.*)$/.exec(term) ?? [];
  if (!bound) return daysNamed(term, today);
  const days = daysNamed(date!, today);
  if (days) return bound === 'since' ? { from: days.from } : { to: days.to };
  throw new BatonError('bad-search', `"${bound}:" needs a date, such as ${today}, ${today.slice(0, 7)} or yesterday.`);
}

export function parseSearch(query: string, today: Day): Search {
  const search: Search = { terms: [] };
  for (const term of folded(query).match(TERM) ?? []) {
    const { from, to } = rangeOf(term, today) ?? {};
    if (from && from > (search.from ?? '')) search.from = from;
    if (to && to < (search.to ?? '~')) search.to = to;
    if (from ?? to) continue;
    const [, input, value = term] = /^([\p{L}\p{N}_.-]+)=(.*)$/u.exec(term) ?? [];
    // People write the number of an issue as #42, and payloads hold it bare.
    const text = value
      .replaceAll('"', '')
      .trim()
      .replace(/^#(?=\d+$)/, '');
    const mayBeId = !input && !value.startsWith('#') && text.length >= SHORTEST_ID && /^[\da-f][\da-f-]*$/.test(text);
    if (input ?? text) search.terms.push({ text, input, mayBeId });
  }
  return search;
}

export function searchableOf(run: RunSummary, inputs: JsonObject): Searchable {
  const { workflowId, title, status, source, cause, error, head, worktree } = run;
  const state = status === 'suspended' ? 'suspended waiting' : status;
  const facts = [workflowId, title, state, source, cause, head?.branch, worktree?.branch, error?.split('\n', 1)[0]];
  const texts: Searchable['texts'] = [];
  let room = LONGEST_TEXT;
  for (const { path, text } of [...facts.map((text = '') => ({ path: undefined, text })), ...leavesOf(inputs)]) {
    const kept = text.slice(0, Math.min(room, LONGEST_VALUE));
    if (kept) texts.push({ input: path && folded(`.${path.join('.')}.`), text: folded(kept) });
    room -= kept.length;
  }
  return { day: dayOf(run.startedAt), ids: [run.runId, head?.commit ?? []].flat(), texts };
}

function holds(text: string, wanted: string): boolean {
  if (!text.includes(wanted)) return false;
  const words = wordsOf(text);
  return wordsOf(wanted).every((word) =>
    words.some((each) => (isWholeWord(word) ? each === word : each.startsWith(word))),
  );
}

export function matches(search: Search, { day, ids, texts }: Searchable): boolean {
  const hasTerm = ({ text: wanted, input: name, mayBeId }: Term): boolean =>
    (mayBeId && ids.some((id) => id.startsWith(wanted))) ||
    texts.some(({ input, text }) => (!name || input?.includes(`.${name}.`)) && holds(text, wanted));
  return isInRange(day, search) && search.terms.every(hasTerm);
}
