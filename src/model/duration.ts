const UNITS: [names: string, ms: number][] = [
  ['ms|msecs?|milliseconds?', 1],
  ['s|secs?|seconds?', 1000],
  ['m|mins?|minutes?', 60_000],
  ['h|hrs?|hours?', 3_600_000],
  ['d|days?', 86_400_000],
];

const PART = `(\\d+(?:\\.\\d+)?) *(?:${UNITS.map(([names]) => `(${names})`).join('|')})(?![a-z]) *`;

/** For JSON Schemas too, so it is text. Units are in lower case, since `5M` may as well mean months. */
export const DURATION_PATTERN = `^ *(?:${PART})+$`;

const [DURATION, EACH_PART] = [new RegExp(DURATION_PATTERN), new RegExp(PART, 'g')];

/** A length of time as people write it. */
export type Duration = `${number}${string}`;

/** The milliseconds in `30s`, `1.5h`, `1h 30m` or `5 minutes`. Undefined for any other text, a bare number too. */
export function parseDuration(text: string): number | undefined {
  const written = text.trim();
  if (!DURATION.test(written)) return undefined;
  let ms = 0;
  for (const [, amount, ...units] of written.matchAll(EACH_PART))
    ms += Number(amount) * UNITS[units.findIndex(Boolean)]![1];
  return Number.isFinite(ms) ? Math.round(ms) : undefined;
}

/** Ends the sentence "It must be …". */
export function expectedDuration(minimum: number): string {
  return `a number of milliseconds, ${minimum} or more, or a duration such as 30s or 5m`;
}
