import { Scope, type QuickJSContext, type QuickJSHandle } from 'quickjs-emscripten-core';
import { JSON_TOKEN, MAY_BE_RESPELT } from '../model/json.ts';
import EXACT_NUMBERS from './exact-numbers.embedded.js?raw';
import SHOW from './show.embedded.js?raw';

/** The global to which a rewritten script gives each promise that it makes. */
export const TRACKER = '__batonTrack';
/** The key of the symbol on a failed call's error, which the run shows whether or not the script awaits it. */
export const REPORTED_MARK = 'baton.shown';

/** The file name keeps these frames apart from the script's own in a stack trace. */
export function evaluateAndCall(
  context: QuickJSContext,
  source: string,
  ...args: (QuickJSHandle | string)[]
): QuickJSHandle {
  return Scope.withScope((scope) => {
    const made = scope.manage(context.evalCode(source, 'prelude', { type: 'global' }).unwrap());
    const handles = args.map((arg) => (typeof arg === 'string' ? scope.manage(context.newString(arg)) : arg));
    return context.callFunction(made, context.undefined, ...handles).unwrap();
  });
}

/** Calls the function that an embedded file evaluates to with `show`, `first` and `texts`, and gives its result. */
export function runPrelude(
  context: QuickJSContext,
  source: string,
  first: QuickJSHandle,
  ...texts: string[]
): QuickJSHandle {
  return evaluateAndCall(context, SHOW).consume((show) => evaluateAndCall(context, source, show, first, ...texts));
}

/** Replaces the context's `JSON.parse` and `JSON.stringify` with ones that keep numbers as they were written. */
export function keepExactNumbers(context: QuickJSContext): void {
  evaluateAndCall(context, EXACT_NUMBERS, MAY_BE_RESPELT.source, JSON_TOKEN.source).dispose();
}
