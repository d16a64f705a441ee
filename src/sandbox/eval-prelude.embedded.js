// Runs in the sandbox before an eval step's script. It is compiled for each one, so keep it short. `inputs`, `steps` and
// `env` are globals, so that a script may declare its own. Text leaves as JSON, which keeps a NUL or a lone surrogate.
'use strict';
(host, showSource, emptyMaps) => {
  const { stringify } = JSON,
    compile = eval,
    { freeze, keys, defineProperty } = Object;
  const tell = (kind, ...data) => host(kind, stringify(data));
  let shows;
  const show = (value) => (shows ??= compile(showSource)())(value);
  const getter = (object, name, get) => defineProperty(object, name, { get, enumerable: true });
  // As `readPrinted` gives them to templates. They are not enumerable, so a script that returns a step does not copy them.
  const addPrinted = (step, path) => {
    const readers = {
      json: (text) => JSON.parse(text.trim()),
      lines: (text) => text.split(text.includes('\0') ? '\0' : /\r?\n/).filter(Boolean),
    };
    for (const name of keys(readers)) {
      let read;
      const get = () => (read ??= deepFreeze([readers[name](step.stdout)], path))[0];
      if (!(name in step)) defineProperty(step, name, { get });
    }
  };
  const deepFreeze = (object, path) => {
    for (const name of keys(object)) {
      const value = object[name];
      if (typeof value !== 'object' || !value) continue;
      if (value.$oversize === true || value.$batonBytes !== undefined)
        getter(object, name, () => {
          throw tell('unreadable', path + name, value);
        });
      else deepFreeze(value, path + name + '.');
    }
    if (/^(steps|previous)\./.test(path) && 'stdout' in object && 'stderr' in object && object.skipped !== true)
      addPrinted(object, path);
    return freeze(object);
  };
  const log =
    (mark) =>
    (...values) =>
      void tell('log', mark + values.map(show).join(' '));
  globalThis.console = { log: log(''), info: log(''), debug: log(''), warn: log('warning: '), error: log('error: ') };
  return async (body, view, names) => {
    const { parse, stringify } = JSON;
    let kind = 'threw';
    try {
      const env = {};
      for (const name of parse(names)) getter(env, name, () => tell('env', name));
      Object.assign(globalThis, deepFreeze(parse(view), ''), { env: freeze(env) });
      const result = await body();
      kind = 'unserializable';
      const json = stringify(result) ?? 'null';
      host('result', json.includes('{}') ? stringify(result, compile(emptyMaps)) : json);
    } catch (error) {
      tell(kind, show(error), String(error?.stack));
    }
  };
};
