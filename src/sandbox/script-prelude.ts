import { SHOWN } from './rejections.ts';
import { SHOW } from './show.ts';

/** Runs inside the sandbox, and gives a script its globals. Data leaves as JSON at once, so later changes to it do not count. */
export const SCRIPT_PRELUDE = `(host) => {
  'use strict';
  const { parse, stringify } = JSON, waiting = new Map();
  let count = 0, current, spent = 0;
  ${SHOW}
  const say = (text) => void host('log', stringify(text));
  const lineOf = (error) => Number(/script:(\\d+)/.exec(error?.stack)?.[1] - 1) || undefined;
  const placeOf = (error) => (lineOf(error) ? ' (line ' + lineOf(error) + ' of the script)' : '');
  const call = (name, ...args) => new Promise((resolve, reject) => {
    const error = new Error();
    host('call', stringify({ id: count, name, args, phase: current, line: lineOf(error) }));
    waiting.set(count++, { name, resolve, reject, error });
  });
  const fail = (kind, error) => void host(kind, stringify([show(error), String(error?.stack)]));
  const dropped = (what) => (error) => {
    if (error instanceof InternalError) return fail('threw', error);
    say(what + ' failed, and gives null: ' + show(error) + placeOf(error));
    return null;
  };
  const need = (holds, message) => { if (!holds) throw new TypeError(message); };
  const isFunction = (value) => typeof value === 'function';
  const varies = (what) => function () {
    throw new Error(what + ' differs each time, so a run could not be resumed. Pass the value in args.');
  };
  const byName = (known, other) => new Proxy(known, {
    get: (target, name) => Object.hasOwn(target, name) ? target[name]
      : typeof name === 'symbol' || name === 'then' || name === 'toJSON' ? undefined : other(name),
  });

  Math.random = varies('Math.random()');
  Date.now = varies('Date.now()');
  Date.prototype.constructor = globalThis.Date = new Proxy(Date, {
    apply: varies('Date()'),
    construct: (target, args, kind) => args.length ? Reflect.construct(target, args, kind) : varies('new Date()')(),
  });
  delete globalThis.WeakRef;
  delete globalThis.FinalizationRegistry;

  for (const name of ['agent', 'merge', 'workflow', 'spawnSession', 'sessionStatus', 'waitSession', 'sendToSession', 'cancelSession'])
    globalThis[name] = (...args) => call(name, ...args);
  const log = (...values) => say(values.map(show).join(' '));
  Object.assign(globalThis, {
    log,
    console: { log, info: log, debug: log, warn: log, error: log },
    phase(title) { say('Phase: ' + (current = String(title))); },
    mcp: byName(
      { call: (...args) => call('mcp.call', ...args), servers: () => call('mcp.servers'), tools: (server) => call('mcp.tools', server) },
      (server) => byName({}, (tool) => (args) => call('mcp.call', server, tool, args)),
    ),
    parallel(thunks) {
      need(Array.isArray(thunks) && thunks.every(isFunction), 'parallel() takes a list of functions, such as () => agent(…), and not of promises.');
      return Promise.all(thunks.map((thunk, index) => (async () => thunk())().catch(dropped('Function ' + index + ' of parallel()'))));
    },
    pipeline(items, ...stages) {
      need(Array.isArray(items) && stages.every(isFunction), 'pipeline() takes a list, and then a function for each stage.');
      const pass = async (item, index) => {
        let value = item;
        for (const stage of stages) value = await stage(value, item, index);
        return value;
      };
      return Promise.all(items.map((item, index) => pass(item, index).catch(dropped('Item ' + index + ' of pipeline()'))));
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
          if (!name.includes('ession')) say('The script ended without waiting for ' + name + '()' + placeOf(error) + ', so that is cancelled.');
        try {
          host('result', stringify(result) ?? 'null');
        } catch (error) {
          fail('unfit', error);
        }
      };
      // Not awaited, since the error that stops a loop cannot be caught.
      body().then(finish, (error) => fail('threw', error));
    },
    reply(json) {
      const { id, value, error: message, spent: now } = parse(json), { resolve, reject, error } = waiting.get(id);
      waiting.delete(id);
      spent = now;
      if (message === undefined) resolve(value);
      else reject(Object.assign(error, { message, [${SHOWN}]: true }));
    },
  };
}`;
