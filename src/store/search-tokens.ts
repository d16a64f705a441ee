import { isWholeWord, SHORTEST_ID, wordsOf, type Search, type Searchable } from '../model/history/search.ts';
import type { RunQuery, RunSummary } from '../model/run/summary.ts';

/*
 * The index holds a token for each start of each word, since FTS5 would read every match of a prefix before it gave the
 * first. Tokens are hashes, so a deleted run leaves no text behind. They only narrow a search: `matches` decides.
 */

const [LONGEST_START, LONGEST_ID, START_IN_INPUT] = [12, 8, 4];

/** FNV-1a, of each start of `text` in turn. The kind keeps a word apart from an id or a status of the same spelling. */
function hashesOf(kind: 'w' | 'n' | 'i' | 'f' | 's', text: string): string[] {
  let hash = 0x811c9dc5;
  return text.split('').map((letter) => {
    hash = Math.imul(hash ^ letter.charCodeAt(0), 0x01000193);
    return kind + (hash >>> 0).toString(36);
  });
}

const hashOf = (...given: Parameters<typeof hashesOf>): string => hashesOf(...given).at(-1) ?? given[0];

/** Each name on a path with each word, or `draft=true` would read every run that has a `true` anywhere. */
function inputTokensOf(path: string, words: string[]): string[] {
  const starts = new Set(words.map((word) => word.slice(0, START_IN_INPUT)));
  return path.split('.').flatMap((name) => (name ? [...starts].map((start) => hashOf('n', `${name}=${start}`)) : []));
}

/** What the index stores for a run. */
export function tokensOf({ workflowId, status }: RunSummary, { ids, texts }: Searchable): string {
  const words = [...new Set(texts.flatMap(({ text }) => wordsOf(text)))];
  const tokens = new Set([
    hashOf('f', workflowId),
    hashOf('s', status),
    ...ids.flatMap((id) => hashesOf('i', id.slice(0, LONGEST_ID)).slice(SHORTEST_ID - 1)),
    ...words.flatMap((word) => hashesOf('w', word.slice(0, LONGEST_START)).slice(isWholeWord(word) ? -1 : 0)),
    ...texts.flatMap(({ input, text }) => (input ? inputTokensOf(input, ['', ...wordsOf(text)]) : [])),
  ]);
  return [...tokens].join(' ');
}

/** An FTS5 query that every matching run satisfies. It is empty where the index cannot help. */
export function tokenQueryOf({ terms }: Search, { workflowId, statuses }: RunQuery): string {
  const clauses = terms.map(({ text, input = '', mayBeId }) => {
    const words = wordsOf(text);
    const inInput = input ? words.filter((word) => word.length >= START_IN_INPUT || isWholeWord(word)) : [];
    // A token that adds nothing is left out, since one that many runs have slows the search.
    const anywhere = words.filter((word) => word.length > START_IN_INPUT || !inInput.includes(word));
    const tokens = [
      ...anywhere.map((word) => hashOf('w', word.slice(0, LONGEST_START))),
      ...inputTokensOf(input, inInput.length > 0 ? inInput : ['']),
    ];
    return tokens.join(' AND ') + (mayBeId ? ` OR ${hashOf('i', text.slice(0, LONGEST_ID))}` : '');
  });
  if (workflowId !== undefined) clauses.push(hashOf('f', workflowId));
  if (statuses) clauses.push(statuses.map((status) => hashOf('s', status)).join(' OR '));
  return clauses.flatMap((clause) => (clause ? `(${clause})` : [])).join(' AND ');
}
