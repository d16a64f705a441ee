import type { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten-core';
import { JSON_TOKEN, MAY_BE_RESPELT } from '../model/json.ts';
import EXACT_NUMBERS from './exact-numbers.embedded.js?raw';
import SHOW from './show.embedded.js?raw';

/** The global to which a rewritten script gives each promise that it makes. */
export const TRACKER = '__batonTrack';
/** The key of the symbol on a failed call's error, which the run shows whether or not the script awaits it. */
export const REPORTED_MARK = 'baton.shown';

/** The file name keeps these frames apart from the script's own in a stack trace. */
function evaluateAndCall(context: QuickJSContext, source: string, args: QuickJSHandle[]): QuickJSHandle {
  const made = context.evalCode(source, 'prelude', { type: 'global' }).unwrap();
  return made.consume(() => context.callFunction(made, context.undefined, ...args).unwrap());
}

/** Calls the function that an embedded file evaluates to with `show`, `first` and `texts`, and gives its result. */
export function runPrelude(
  context: QuickJSContext,
  source: string,
  first: QuickJSHandle,
  ...texts: string[]
): QuickJSHandle {
  const [show, strings] = [evaluateAndCall(context, SHOW, []), texts.map((text) => context.newString(text))];
  const result = evaluateAndCall(context, source, [show, first, ...strings]);
  for (const handle of [show, ...strings]) handle.dispose();
  return result;
}

/** Replaces the context's `JSON.parse` and `JSON.stringify` with ones that keep numbers as they were written. */
export function keepExactNumbers(context: QuickJSContext): void {
  const sources = [MAY_BE_RESPELT, JSON_TOKEN].map(({ source }) => context.newString(source));
  for (const handle of [evaluateAndCall(context, EXACT_NUMBERS, sources), ...sources]) handle.dispose();
}
