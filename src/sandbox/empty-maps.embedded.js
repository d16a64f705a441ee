// Runs in the sandbox, as the replacer for a result whose JSON holds `{}`. That is what each of these would silently become.
'use strict';
(name, value) => {
  if (value instanceof Promise) throw new TypeError('"' + name + '" is a promise. Await it first.');
  if (value instanceof Error) return { name: value.name, message: value.message, ...value };
  if (value instanceof Set) return [...value];
  if (!(value instanceof Map)) return value;
  return [...value.keys()].every((key) => typeof key !== 'object') ? Object.fromEntries(value) : [...value];
};
