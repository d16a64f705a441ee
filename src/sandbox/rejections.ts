import { SHOW } from './show.ts';

/** The global to which a rewritten script gives each promise that it makes. */
export const TRACK = '__batonTrack';
/** Marks the error of a failed call, which the run shows whether or not the script awaits it. */
export const SHOWN = "Symbol.for('baton.shown')";

/** Other scripts are spared the cost of watching. */
export const makesPromises = (source: string): boolean =>
  /\b(async|Promise)\b|\.\s*(then|catch|finally)\b/.test(source);

/**
 * Runs inside the sandbox, and makes a script's body fail at its end if a promise was rejected and never handled. This
 * build of QuickJS does not tell of those. A promise's `constructor` is read by `await` and by `then` alike, which is how
 * one is known to be handled. No job is put between two of the script's own, so its calls keep their order.
 */
export const WATCH_REJECTIONS = `(body) => {
  'use strict';
  const { stringify } = JSON, Native = Promise, { then } = Native.prototype;
  const seen = new WeakSet(), handled = new WeakSet(), lost = new Map();
  let watching = false;
  ${SHOW}
  const handle = (promise) => { handled.add(promise); lost.delete(promise); };
  const track = (promise) => {
    if (watching || !(promise instanceof Native) || seen.has(promise)) return promise;
    seen.add(promise);
    watching = true;
    try {
      then.call(promise, undefined, (reason) => { if (!handled.has(promise) && !reason?.[${SHOWN}]) lost.set(promise, reason); });
    } finally {
      watching = false;
    }
    return promise;
  };
  Object.defineProperty(globalThis, '${TRACK}', { value: track });
  Object.defineProperty(Native.prototype, 'constructor', {
    get() { if (!watching) handle(this); return Native; },
    set(value) { Object.defineProperty(this, 'constructor', { value, writable: true, configurable: true }); },
  });
  Native.prototype.then = function (...handlers) { handle(this); return track(then.apply(this, handlers)); };
  for (const name of ['resolve', 'reject', 'all', 'allSettled', 'any', 'race', 'try', 'withResolvers']) {
    const make = Native[name];
    Native[name] = function (...args) {
      const made = make.apply(this, args);
      track(name === 'withResolvers' ? made.promise : made);
      return made;
    };
  }
  return () => then.call(body(), async (result) => {
    // A rejection takes a job for each async function that it passes on its way out.
    for (let jobs = 0; jobs < 32; jobs++) await null;
    for (const reason of lost.values())
      throw Object.assign(new Error(show(reason)), { name: 'Nothing awaited a promise that failed', stack: reason?.stack });
    return result;
  });
}`;
