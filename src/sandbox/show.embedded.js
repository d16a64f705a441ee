// Runs in the sandbox. It makes the function that prints a value for a log or an error.
'use strict';
() => (value) => {
  try {
    if (typeof value === 'object' && !(value instanceof Error || value instanceof RegExp))
      return JSON.stringify(value instanceof Map || value instanceof Set ? [...value] : value);
  } catch {
    // It is circular, or holds a BigInt.
  }
  return String(value);
};
