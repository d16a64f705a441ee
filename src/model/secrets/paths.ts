import { offer } from '../errors.ts';
import { isObject, isScalar, member, parseJson, type Json, type JsonObject } from '../json.ts';
import { originalOf, withoutOriginals } from '../originals.ts';
import { isOversize } from '../steps/effect.ts';
import { isPrinted, isShellOutput, readPrinted } from '../steps/printed.ts';

/** The names and positions in `body.items[0]["a.b"]`. */
export function namesInPath(path: string): string[] {
  return [...path.matchAll(/\[(['"])(.*?)\1\]|[^.[\]]+/g)].map(([whole, , quoted]) => quoted ?? whole);
}

/** A value as a secret. Data is full of booleans, so one is known by its name there, and by its word in text. */
export function asSecret(name: string, value: Json): Json[] {
  return typeof value === 'boolean' ? [String(value), { [name]: value }] : [value];
}

const containersIn = (texts: string[]): Json[] =>
  texts.map((text) => parseJson(text) ?? null).filter((value) => !isScalar(value));

/** The JSON in a text that has other lines too, such as a warning. */
function embeddedIn(text: string): Json[] {
  const lines = text.split('\n').filter((line) => /^\s*[[{].*[\]}]\s*$/.test(line));
  const block = (start: RegExp, end: string): string => text.slice(text.search(start), text.lastIndexOf(end) + 1);
  return containersIn([...new Set([...lines, block(/^\{/m, '}'), block(/^\[\s*[{"]/m, ']')])]);
}

/** What a walk along one path came upon. */
interface Walk {
  /** It came to the path's end, or to an empty list or a `null`, which hold no secret. */
  arrived?: boolean;
  /** Where it first found no way on: the name that it lacked, and those that were there. */
  stuck?: [string, string[]];
}

/** Where the path leads into a text that is not all JSON, or into a file, the secret may be anywhere in that. */
function secretsUnder(value: Json | undefined, names: string[], last: string, walk: Walk): Json[] {
  const [name, ...rest] = names;
  if (value === undefined) return [];
  const isEmpty = value === null || (Array.isArray(value) && value.length === 0);
  walk.arrived ||=
    name === undefined ||
    isEmpty ||
    isOversize(value) ||
    (name === '*' && isObject(value) && Object.keys(value).length === 0);
  if (isOversize(value)) return [value.file];
  if (name === undefined) return asSecret(last, value);
  const inEach = (items: Json[]): Json[] => items.flatMap((item) => secretsUnder(item, names, last, walk));
  if (typeof value === 'string') {
    const whole = containersIn([value]);
    return whole.length > 0 ? inEach(whole) : [value, ...inEach(embeddedIn(value))];
  }
  if (Array.isArray(value) && !/^(\d+|\*)$/.test(name)) return inEach(value);
  if (isScalar(value)) return [];
  if (isShellOutput(value) && isPrinted(value, name))
    return secretsUnder(readPrinted(value, name) ?? value.stdout, rest, 'stdout', walk);
  const known = Object.keys(withoutOriginals(value));
  // The names of headers are in lower case.
  const chosen = known.filter((each) => name === '*' || each === name || each === name.toLowerCase());
  if (chosen.length === 0) walk.stuck ??= [name, known];
  return chosen.flatMap((each) => {
    const [item, bytes] = [member(value, each)!, originalOf(value, each)?.base64];
    const found = secretsUnder(item, rest, each, walk);
    // With its name, so that a short one is masked as it is in a map that is a secret.
    const isField = name === '*' && rest.length === 0 && isObject(value) && isScalar(item);
    // Its `json` gives the parts of a secret output one by one.
    const isWhole = each === 'stdout' && rest.length === 0 && typeof item === 'string' && isShellOutput(value);
    const parts = isWhole ? containersIn([item]).map((json) => ({ json })) : [];
    return [...(bytes ? [bytes] : []), ...parts, ...(isField ? [{ [each]: item }] : found)];
  });
}

/** The values that a step's `secretOutputs` name. */
export function secretsAtPaths(output: JsonObject, paths: readonly string[]): Json[] {
  return paths.flatMap((path) => secretsUnder(output, namesInPath(path), '', {}));
}

/**
 * The paths of `secretOutputs` that match nothing, each with the secrets that hide the output that it starts in. A path
 * in brackets is one that Baton inferred from a call, and a command or request that failed need not give its secret.
 */
export function unmatchedPaths(output: JsonObject, paths: readonly string[]): { message: string; secrets: Json[] }[] {
  if (output.exitCode || (typeof output.status === 'number' && output.status >= 400)) return [];
  return paths.flatMap((path) => {
    const [names, walk] = [namesInPath(path), {} as Walk];
    if (path.startsWith('[')) return [];
    secretsUnder(output, names, '', walk);
    if (walk.arrived) return [];
    const advice = walk.stuck ? offer(...walk.stuck) : ' The path leads into a value that is not JSON.';
    const message = `"${path}" in "secretOutputs" matches nothing, so the output and the log are withheld.${advice}`;
    return { message, secrets: secretsUnder(output, names.slice(0, 1), '', {}) };
  });
}
