// Runs in the sandbox, and wraps a script's body so that an unhandled rejection fails it at its end. This build of QuickJS
// has no hook for those. `await` and `then` both read a promise's `constructor`, which is how one is known to be handled.
// No promise job is put between two of the script's own, so its calls keep their order.
'use strict';
(show, body, trackerName, reportedMark) => {
  const Native = Promise,
    { then } = Native.prototype;
  const seen = new WeakSet(),
    handled = new WeakSet(),
    unhandled = new Map();
  let watching = false;
  const markHandled = (promise) => {
    handled.add(promise);
    unhandled.delete(promise);
  };
  const track = (promise) => {
    if (watching || !(promise instanceof Native) || seen.has(promise)) return promise;
    seen.add(promise);
    watching = true;
    try {
      then.call(promise, undefined, (reason) => {
        if (!handled.has(promise) && !reason?.[Symbol.for(reportedMark)]) unhandled.set(promise, reason);
      });
    } finally {
      watching = false;
    }
    return promise;
  };
  Object.defineProperty(globalThis, trackerName, { value: track });
  Object.defineProperty(Native.prototype, 'constructor', {
    get() {
      if (!watching) markHandled(this);
      return Native;
    },
    set(value) {
      Object.defineProperty(this, 'constructor', { value, writable: true, configurable: true });
    },
  });
  Native.prototype.then = function (...handlers) {
    markHandled(this);
    return track(then.apply(this, handlers));
  };
  for (const name of ['resolve', 'reject', 'all', 'allSettled', 'any', 'race', 'try', 'withResolvers']) {
    const make = Native[name];
    Native[name] = function (...args) {
      const made = make.apply(this, args);
      track(name === 'withResolvers' ? made.promise : made);
      return made;
    };
  }
  return () =>
    then.call(body(), async (result) => {
      // A rejection takes a job for each async function that it passes on its way out.
      for (let jobs = 0; jobs < 32; jobs++) await null;
      for (const reason of unhandled.values())
        throw Object.assign(new Error(show(reason)), {
          name: 'Nothing awaited a promise that failed',
          stack: reason?.stack,
        });
      return result;
    });
};
