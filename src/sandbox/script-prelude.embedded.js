// Runs in the sandbox, and gives a script its globals. Data leaves as JSON at once, so later changes to it do not count.
'use strict';
(show, host, reportedMark) => {
  const { parse, stringify } = JSON,
    waiting = new Map();
  let count = 0,
    currentPhase,
    spent = 0;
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
    print(what + ' failed, and gives null: ' + show(error) + placeOf(error));
    return null;
  };
  const check = (holds, message) => {
    if (!holds) throw new TypeError(message);
  };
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

  return {
    begin(body, start) {
      const { args, total, spent: before } = parse(start);
      spent = before;
      const remaining = () => (total === null ? Infinity : Math.max(0, total - spent));
      Object.assign(globalThis, { args, budget: Object.freeze({ total, spent: () => spent, remaining }) });
      const finish = (result) => {
        for (const { name, error } of waiting.values())
          if (!/session/i.test(name))
            print('The script ended without waiting for ' + name + '()' + placeOf(error) + ', so that is cancelled.');
        try {
          host('result', stringify(result) ?? 'null');
        } catch (error) {
          fail('unserializable', error);
        }
      };
      // Not awaited, since the error that stops a loop cannot be caught.
      body().then(finish, (error) => fail('threw', error));
    },
    reply(json) {
      const { id, value, error: message, spent: now } = parse(json),
        { resolve, reject, error } = waiting.get(id);
      waiting.delete(id);
      spent = now;
      if (message === undefined) resolve(value);
      else reject(Object.assign(error, { message, [Symbol.for(reportedMark)]: true }));
    },
  };
};
