/** For a prelude that has `stringify`: a value as a log or an error shows it. */
export const SHOW = `const show = (value) => {
    try {
      if (typeof value === 'object' && !(value instanceof Error || value instanceof RegExp))
        return stringify(value instanceof Map || value instanceof Set ? [...value] : value);
    } catch {}
    return String(value);
  };`;
