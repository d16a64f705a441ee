/**
 * A step's text is not always all that it was given: a command's output loses its last newlines, and bytes that are not
 * UTF-8 are no text at all. The rest stands beside such a text, under this name in the same map, where users never see it.
 */
export const ORIGINALS = '$batonOriginals';

/** What stood before and after the text, or else the bytes themselves. */
export type Original = { prefix?: string; suffix?: string; base64?: string };

/** Bytes, as an effect is given them. */
export type Bytes = { $batonBytes: string };

export function isBytes(value: unknown): value is Bytes {
  return typeof (value as Partial<Bytes> | null | undefined)?.$batonBytes === 'string';
}

/** The members to add to a map whose texts have these originals. */
export function originalsFor(all: Record<string, Original | undefined>): { [ORIGINALS]?: Record<string, Original> } {
  const known = Object.entries(all).filter((entry): entry is [string, Original] => entry[1] !== undefined);
  return known.length === 0 ? {} : { [ORIGINALS]: Object.fromEntries(known) };
}

export function originalOf(values: object, name: string): Original | undefined {
  const originals = (values as ReturnType<typeof originalsFor>)[ORIGINALS];
  return originals && Object.hasOwn(originals, name) ? originals[name] : undefined;
}

export function withoutOriginals<Values extends object>(values: Values): Values {
  if (!(ORIGINALS in values)) return values;
  const { [ORIGINALS]: _, ...rest } = values;
  return rest as Values;
}

/** A command's output as templates read it, which is less its last newlines. */
export function trimmed(printed: string): { text: string; original?: Original } {
  let end = printed.length;
  while (printed[end - 1] === '\n') end -= printed[end - 2] === '\r' ? 2 : 1;
  return { text: printed.slice(0, end), original: end < printed.length ? { suffix: printed.slice(end) } : undefined };
}

/**
 * The texts of several lines that were trimmed. An equal text elsewhere in the run is the same output, passed on by a
 * script or as an item. One line is too often equal by chance.
 */
export function trimmedTextsIn(outputs: Record<string, unknown> | undefined): [string, Original][] {
  if (!outputs || !(ORIGINALS in outputs)) return [];
  return Object.entries(outputs).flatMap(([name, text]): [string, Original][] => {
    const original = originalOf(outputs, name);
    return original?.suffix && (text as string).includes('\n') ? [[text as string, original]] : [];
  });
}

/** Whether bytes that are no text stand anywhere in a list or a map. */
export function holdsBytes(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return (
    isBytes(value) ||
    Object.entries(value).some(([name, item]) => originalOf(value, name)?.base64 !== undefined || holdsBytes(item))
  );
}

/** A text as it was before it was trimmed or decoded. */
export function restored(text: string, { prefix = '', suffix = '', base64 }: Original): string | Bytes {
  return base64 === undefined ? prefix + text + suffix : { $batonBytes: base64 };
}
