import { isDeeperThan, isObject, parseJson, type Json, type JsonObject } from '../json.ts';
import { limits } from '../limits.ts';

/** The outputs that are worked out from `stdout` when they are read, and so are never stored. */
export const printedOutputs = {
  json: 'What it printed, read as JSON.',
  lines: 'What it printed, as a list of its lines that are not empty.',
};

export type PrintedName = keyof typeof printedOutputs;

const readers: Record<PrintedName, (stdout: string) => Json | undefined> = {
  json(stdout) {
    const value = parseJson(stdout.trim());
    return isDeeperThan(limits.outputNesting, value) ? undefined : value;
  },
  // As from `git ls-files -z`, whose names may hold line breaks.
  lines: (stdout) => stdout.split(stdout.includes('\0') ? '\0' : /\r?\n/).filter(Boolean),
};

/** Whether `name` is such an output of `outputs`, which are a shell step's wherever they have been passed on to. */
export function isPrinted(outputs: Json | undefined, name: string): name is PrintedName {
  return Object.hasOwn(readers, name) && isShellOutput(outputs) && !Object.hasOwn(outputs, name);
}

export function isShellOutput(outputs: Json | undefined): outputs is JsonObject {
  return isObject(outputs) && 'stdout' in outputs && 'stderr' in outputs && outputs.skipped !== true;
}

const known = new WeakMap<JsonObject, Partial<Record<PrintedName, Json | undefined>>>();

/** Undefined where what was printed is not of that form. Each item of an iterator may read it, so it is parsed once. */
export function readPrinted(outputs: JsonObject, name: PrintedName): Json | undefined {
  if (typeof outputs.stdout !== 'string') return undefined;
  const read = known.get(outputs) ?? {};
  if (!(name in read)) known.set(outputs, Object.assign(read, { [name]: readers[name](outputs.stdout) }));
  return read[name];
}
