import { inMegabytes, limits } from '../model/limits.ts';
import type { Fault } from './protocol.ts';

/** The name under which a script is compiled, after one line of wrapping. */
export const SCRIPT_FILE = 'script';

const MOST_FRAMES = 10;
const LONGEST_MESSAGE = 10_000;
const FRAME = new RegExp(`^\\s*at (?:(.*) \\()?${SCRIPT_FILE}:(\\d+)(:\\d+)?`, 'gm');

/** It is cut between words, since a secret that was cut in two would not be masked. */
const shortened = (text: string): string =>
  text.length <= LONGEST_MESSAGE ? text : text.slice(0, LONGEST_MESSAGE).replace(/[^\w+/=-][\w+/=-]{0,500}$/, '');

export const outOfMemory: Fault = {
  message: `The script used more memory than the limit of ${inMegabytes(limits.sandboxBytes)}.`,
};

export const overtime = (ms: number): string =>
  `The script computed for more than ${ms} ms without waiting for a call. Does it loop without end?`;

export const TOO_DEEP = 'The script nests its calls or its data too deeply. Does a function call itself without end?';

/** Describes what a script threw, with the line numbers of the script as it was written. */
export function faultOf(text: string, stack: string, advice = '', at = 'line'): Fault {
  const frames = Array.from(stack.matchAll(FRAME), ([, name, line, column = '']) => ({
    name: name ?? '<anonymous>',
    line: Number(line) - 1,
    column,
  })).slice(0, MOST_FRAMES);
  const what = /^(Internal|Syntax)Error: stack overflow$/.test(text) ? TOO_DEEP : shortened(text);
  const place = frames[0] ? ` (${at} ${frames[0].line} of the script)` : '';
  const lines = frames.map(({ name, line, column }) => `    at ${name} (${SCRIPT_FILE}:${line}${column})`);
  return { message: `${what}${place}${advice && `. ${advice}`}`, stack: [what, ...lines].join('\n') };
}

/** What to tell an author whose script threw something that matches. */
export type Advice = [RegExp, string][];

/** `kind` is `unserializable` where it was the result that could not be stored. */
export function endingOf(kind: string, text: string, stack: string, advice: Advice = []): { fault: Fault } {
  if (text === 'InternalError: out of memory') return { fault: outOfMemory };
  if (kind === 'unserializable')
    return { fault: faultOf(`The script's result cannot be stored as JSON. ${text}`, stack) };
  return { fault: faultOf(text, stack, advice.find(([pattern]) => pattern.test(text))?.[1]) };
}
