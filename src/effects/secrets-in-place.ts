import { parseJson, type Json } from '../model/json.ts';
import type { Match } from './pattern-set.ts';

const FIELD = /"([^"\\\n]{1,100})"\s{0,20}:\s{0,20}("(?:[^"\\\n]|\\.){0,100}"|\[[^[\]{}]{0,2000}\]|[\w.+-]{1,100})/g;
/** What the JSON parsers of QuickJS and of V8 quote of a text that they refuse. */
const QUOTED_BY_PARSER = /nexpected token:? '(?:.', (?:\.{3})?")?([^'"\n]{4,})/g;

/** Secrets that are too common to look for, such as `true` or `1`. Each is known only under its field's name. */
export class NamedSecrets {
  private readonly values = new Map<string, Set<string>>();

  get size(): number {
    return this.values.size;
  }

  add(name: string, value: Json): void {
    this.values.set(name, (this.values.get(name) ?? new Set<string>()).add(JSON.stringify(value)));
  }

  has(name: string, value: Json | undefined): boolean {
    return this.values.get(name)?.has(JSON.stringify(value)) === true;
  }

  /** Where they stand in a text that is JSON. */
  rangesIn(text: string, from: number): Pick<Match, 'start' | 'end'>[] {
    return [...text.matchAll(FIELD)].flatMap(({ 0: whole, 1: name = '', 2: value = '', index }) => {
      const [end, quotes] = [index + whole.length, Number(value.startsWith('"'))];
      const range = { start: end - value.length + quotes, end: end - quotes };
      return range.start >= from && this.values.has(name) && this.has(name, parseJson(value)) ? range : [];
    });
  }
}

/** A parser's error quotes a secret only up to its first punctuation, or to some length. */
export function findQuotedPieces(text: string, from: number, secrets: Set<string>, matches: Match[]): void {
  if (secrets.size === 0 || !text.includes('nexpected token')) return;
  for (const { 0: whole, 1: piece = '', index } of text.matchAll(QUOTED_BY_PARSER)) {
    const [end, secret] = [index + whole.length, [...secrets].find((each) => each.includes(piece))];
    if (secret && end - piece.length >= from) matches.push({ start: end - piece.length, end, secret });
  }
}
