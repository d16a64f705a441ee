// Runs in the sandbox, and has `JSON` keep numbers. A whole number that is too long for JavaScript is a BigInt. Any other
// is an ordinary number, whose spelling is remembered and written again where it comes out unchanged.
'use strict';
(mayBeRespeltSource, tokenSource) => {
  const { parse, stringify } = JSON;
  const [mayBeRespelt, token] = [new RegExp(mayBeRespeltSource), new RegExp(tokenSource, 'g')];
  const MARK = '$batonNumber';
  // A count that the script computes may equal a `1.0` that it was given, so whole numbers are known only by their place.
  const [byPlace, fractions] = [new WeakMap(), new Map()];
  let hasSpellings = false;

  const isLong = (spelling) => /^-?\d+$/.test(spelling) && !Number.isSafeInteger(Number(spelling));
  const markNumber = (spelling) => {
    const number = Number(spelling);
    const isFraction = !Number.isSafeInteger(number) && !isLong(spelling);
    if (isFraction) fractions.set(number, (fractions.get(number) ?? new Set()).add(spelling));
    return String(number) === spelling && !isLong(spelling) && !isFraction ? spelling : `"${MARK}${spelling}"`;
  };
  const revive = (parent, name, spelling) => {
    hasSpellings = true;
    if (isLong(spelling)) return BigInt(spelling);
    byPlace.set(parent, (byPlace.get(parent) ?? new Map()).set(name, spelling));
    return Number(spelling);
  };
  const spellingOf = (parent, name, value) => {
    if (typeof value !== 'number') return typeof value === 'bigint' ? String(value) : undefined;
    const spelling = byPlace.get(parent)?.get(name);
    if (Object.is(Number(spelling), value)) return spelling;
    const known = [...(fractions.get(value) ?? [])];
    if (known.length < 2) return known[0];
    throw new TypeError(`JavaScript cannot tell ${known.join(' from ')}. Put them in quotes where they are written`);
  };

  JSON.parse = (text, reviver) => {
    text = String(text);
    if (!mayBeRespelt.test(text)) return parse(text, reviver);
    parse(text);
    let inString = false;
    const marked = text.replace(token, (found) => {
      if (found === '"') inString = !inString;
      return inString || found === '"' ? found : markNumber(found);
    });
    return parse(marked, function (name, value) {
      if (typeof value === 'string' && value.startsWith(MARK)) value = revive(this, name, value.slice(MARK.length));
      return typeof reviver === 'function' ? reviver.call(this, name, value) : value;
    });
  };
  JSON.stringify = (value, replacer, indent) => {
    if (Array.isArray(replacer)) return stringify(value, replacer, indent);
    try {
      if (!hasSpellings) return stringify(value, replacer, indent);
    } catch {
      // It may hold a BigInt that the script made. Any other fault is thrown again below.
    }
    const mark = function (name, item) {
      if (typeof replacer === 'function') item = replacer.call(this, name, item);
      const spelling = spellingOf(this, name, item);
      return spelling === undefined ? item : MARK + spelling;
    };
    return stringify(value, mark, indent)?.replace(/"\$batonNumber([\d.eE+-]+)"/g, '$1');
  };
};
