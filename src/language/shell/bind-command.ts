import { BatonError } from '../../model/errors.ts';
import { asText, type Json } from '../../model/json.ts';
import type { Piece } from '../../model/steps/effect.ts';
import { layOut, messagesByOffset, NUL_MESSAGE } from './hazards.ts';
import { scanCommands } from './scan-commands.ts';
import type { Quoting } from './scan-state.ts';

export interface BoundCommand {
  script: string;
  /** What the script expects in its environment. */
  variables: Record<string, string>;
}

/** What goes before and after `${NAME}` so that it expands to one word, and the quoting around it carries on. */
const WRAPPING: Record<Exclude<Quoting, 'comment'>, [string, string]> = {
  words: ['"', '"'],
  bare: ['"', '"'],
  double: ['', ''],
  single: [`'"`, `"'`],
  ansi: [`'"`, `"$'`],
};

export function withoutNul(text: string): string {
  if (text.includes('\0')) throw new BatonError('bad-command', NUL_MESSAGE);
  return text;
}

const rawText = (value: Json): string => withoutNul(Array.isArray(value) ? value.map(asText).join(' ') : asText(value));

/** A script in which each value is a reference to a variable, so that the shell never parses one. */
export function bindCommand(pieces: Piece[]): BoundCommand {
  for (const piece of pieces) if (typeof piece === 'string') withoutNul(piece);
  const { text, values } = layOut(pieces, rawText);
  const { quoting, edits, findings } = scanCommands(text);
  const [hazard] = messagesByOffset(findings).values();
  if (hazard !== undefined) throw new BatonError('unsafe-command', hazard);

  const variables: Record<string, string> = {};
  let count = 0;
  const reference = (value: Json, [before, after]: [string, string]): string => {
    const name = `BATON_VALUE_${++count}`;
    variables[name] = withoutNul(asText(value));
    return `${before}\${${name}}${after}`;
  };
  const replacement = (value: Json, place: Quoting): string => {
    if (place === 'comment') return '';
    if (place !== 'words' || !Array.isArray(value)) return reference(value, WRAPPING[place]);
    // An unquoted empty variable expands to no word, yet keeps the syntax around it valid.
    return value.map((item) => reference(item, WRAPPING.words)).join(' ') || reference('', WRAPPING.double);
  };
  for (const [start, { value }] of values)
    edits.push({ start, end: start + 1, text: replacement(value, quoting.get(start) ?? 'bare') });

  let script = '';
  let taken = 0;
  for (const edit of edits.sort((a, b) => a.start - b.start)) {
    script += text.slice(taken, edit.start) + edit.text;
    taken = edit.end;
  }
  return { script: script + text.slice(taken), variables };
}
