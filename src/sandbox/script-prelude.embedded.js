// Runs in the sandbox, and gives a script its globals. Data leaves as JSON at once, so later changes to it do not count.
'use strict';
(show, host, reportedMark, emptyMaps) => {
  const { parse, stringify } = JSON,
    waiting = new Map(),
    counts = {};
  let count = 0,
    currentPhase,
    spent = 0,
    // The script is acting on the reply of a call that failed, so what it throws now is no further failure.
    afterFailure = false,
    raced = false;
  const tally = (name) => void (counts[name] = (counts[name] ?? 0) + 1);
  const print = (text) => void host('log', stringify(text));
  const lineOf = (error) => Number(/script:(\d+)/.exec(error?.stack)?.[1] - 1) || undefined;
  const placeOf = (error) => (lineOf(error) ? ' (line ' + lineOf(error) + ' of the script)' : '');
  const call = (name, ...args) =>
    new Promise((resolve, reject) => {
      const error = new Error();
      host('call', stringify({ id: count, name, args, phase: currentPhase, line: lineOf(error) }));
      waiting.set(count++, { name, resolve, reject, error });
    });
  const fail = (kind, error) => void host(kind, stringify([show(error), String(error?.stack)]));
  const nullOnFailure = (what) => (error) => {
    if (error instanceof InternalError) return fail('threw', error);
    if (error?.[Symbol.for(reportedMark)]) tally('nulled');
    else if (!afterFailure) tally('failures');
    print(what + ' failed, and gives null: ' + show(error) + placeOf(error));
    return null;
  };
  const check = (holds, message) => {
    if (!holds) throw new TypeError(message);
  };
  // Bytes may be handed on, but not made text.
  const guardBytes = (name, value) =>
    typeof value?.$batonBytes !== 'string'
      ? value
      : Object.defineProperty(value, 'toString', { value: () => check(false, `"${name}" is not UTF-8 text.`) });
  const isFunction = (value) => typeof value === 'function';
  const nondeterministic = (what) =>
    function () {
      throw new Error(what + ' differs each time, so a run could not be resumed. Pass the value in args.');
    };
  const withFallback = (known, other) =>
    new Proxy(known, {
      get: (target, name) =>
        Object.hasOwn(target, name)
          ? target[name]
          : typeof name === 'symbol' || name === 'then' || name === 'toJSON'
            ? undefined
            : other(name),
    });

  Math.random = nondeterministic('Math.random()');
  Date.now = nondeterministic('Date.now()');
  Date.prototype.constructor = globalThis.Date = new Proxy(Date, {
    apply: nondeterministic('Date()'),
    construct: (target, args, kind) =>
      args.length ? Reflect.construct(target, args, kind) : nondeterministic('new Date()')(),
  });
  delete globalThis.WeakRef;
  delete globalThis.FinalizationRegistry;

  for (const name of [
    'agent',
    'merge',
    'workflow',
    'spawnSession',
    'sessionStatus',
    'waitSession',
    'sendToSession',
    'cancelSession',
  ])
    globalThis[name] = (...args) => call(name, ...args);
  const log = (...values) => print(values.map(show).join(' '));
  Object.assign(globalThis, {
    log,
    console: { log, info: log, debug: log, warn: log, error: log },
    phase(title) {
      print('Phase: ' + (currentPhase = String(title)));
    },
    mcp: withFallback(
      {
        call: (...args) => call('mcp.call', ...args),
        servers: () => call('mcp.servers'),
        tools: (server) => call('mcp.tools', server),
      },
      (server) => withFallback({}, (tool) => (args) => call('mcp.call', server, tool, args)),
    ),
    parallel(thunks) {
      check(
        Array.isArray(thunks) && thunks.every(isFunction),
        'parallel() takes a list of functions, such as () => agent(…), and not of promises.',
      );
      return Promise.all(
        thunks.map((thunk, index) =>
          (async () => thunk())().catch(nullOnFailure('Function ' + index + ' of parallel()')),
        ),
      );
    },
    pipeline(items, ...stages) {
      check(
        Array.isArray(items) && stages.every(isFunction),
        'pipeline() takes a list, and then a function for each stage.',
      );
      const pass = async (item, index) => {
        let value = item;
        for (const stage of stages) value = await stage(value, item, index);
        return value;
      };
      return Promise.all(
        items.map((item, index) => pass(item, index).catch(nullOnFailure('Item ' + index + ' of pipeline()'))),
      );
    },
  });

  // The calls that lose a race are not awaited on purpose.
  for (const name of ['race', 'any']) {
    const race = Promise[name];
    Promise[name] = function (promises) {
      raced = true;
      return race.call(this, promises);
    };
  }

  function addTimers() {
    /** The id of the open call of each timer. That of an interval changes with each round. */
    const timers = new Map();
    let made = 0;
    const timerOf =
      (name, repeats) =>
      (callback, delay, ...args) => {
        check(isFunction(callback), name + '() takes a function, and then milliseconds.');
        const ms = Math.min(Math.max(0, Math.ceil(delay) || 0), Number.MAX_SAFE_INTEGER);
        const timer = ++made;
        const arm = () => {
          timers.set(timer, count);
          call('setTimeout', ms)
            .then(due)
            .catch((error) => fail('threw', error));
        };
        const due = () => {
          if (!timers.delete(timer)) return;
          if (repeats) arm();
          callback(...args);
        };
        arm();
        return timer;
      };
    const clear = (timer) => {
      if (timers.has(timer)) host('call', stringify({ id: count++, name: 'clearTimeout', args: [timers.get(timer)] }));
      timers.delete(timer);
    };
    Object.assign(globalThis, {
      setTimeout: timerOf('setTimeout', false),
      setInterval: timerOf('setInterval', true),
      clearTimeout: clear,
      clearInterval: clear,
    });
  }

  /** Options may be put together as the script runs, where validation cannot see them. */
  function tellOfUnknownOptions(options) {
    for (const [name, { at, names }] of Object.entries(options))
      globalThis[name] = (...args) => {
        for (const option of typeof args[at] === 'object' ? Object.keys(args[at] ?? {}) : []) {
          if (names.includes(option)) continue;
          names.push(option);
          print(name + '() has no option "' + option + '", so that is ignored' + placeOf(new Error()) + '.');
        }
        return call(name, ...args);
      };
  }

  return {
    begin(body, start) {
      const { args, total, spent: before, tolerant, options } = parse(start);
      spent = before;
      if (tolerant) addTimers();
      if (tolerant) tellOfUnknownOptions(options);
      const remaining = () => (total === null ? Infinity : Math.max(0, total - spent));
      Object.assign(globalThis, { args, budget: Object.freeze({ total, spent: () => spent, remaining }) });
      const finish = (result) => {
        for (const { name, error } of waiting.values()) {
          if (/session|timeout/i.test(name)) continue;
          print('The script ended without waiting for ' + name + '()' + placeOf(error) + ', so that is cancelled.');
          if (!raced) tally('failures');
        }
        try {
          const counted = Object.entries(counts).map(([name, amount]) => ',"' + name + '":' + amount);
          let json = stringify(result) ?? 'null';
          if (json.includes('{}')) json = stringify(result, (0, eval)(emptyMaps));
          host('result', '{"value":' + json + counted.join('') + '}');
        } catch (error) {
          fail('unserializable', error);
        }
      };
      // Not awaited, since the error that stops a loop cannot be caught.
      body().then(finish, (error) => fail('threw', error));
    },
    reply(json) {
      const {
          id,
          value,
          error: message,
          spent: now,
        } = parse(json, json.includes('$batonBytes') ? guardBytes : undefined),
        { name, resolve, reject, error } = waiting.get(id);
      waiting.delete(id);
      spent = now;
      afterFailure = message !== undefined || (name === 'agent' && value === null);
      if (message === undefined) resolve(value);
      else reject(Object.assign(error, { message, [Symbol.for(reportedMark)]: true }));
    },
  };
};
