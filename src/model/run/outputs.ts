import { mapValues, type Json, type JsonObject } from '../json.ts';
import type { Sources } from './events.ts';
import type { Key } from './keys.ts';

type Lookup = (key: Key) => JsonObject | undefined;

function gather(from: Sources, lookup: Lookup): Json {
  if (typeof from === 'string') return lookup(from) ?? {};
  return Array.isArray(from)
    ? from.map((item) => gather(item, lookup))
    : mapValues(from, (item) => gather(item, lookup));
}

/** A workflow's result, from the outputs of its last step. */
export function resultOf(output: JsonObject | undefined): Json {
  return output && 'result' in output ? output.result : (output ?? null);
}

/** Builds a step's outputs from where they are stored. A source named `result` gives a workflow's result. */
export function assemble(
  { from, output }: { from?: Sources; output?: JsonObject },
  lookup: Lookup,
): JsonObject | undefined {
  if (from === undefined) return output;
  const gathered = gather(from, lookup) as JsonObject;
  if (typeof from === 'object' && 'result' in from) gathered.result = resultOf(gathered.result as JsonObject);
  return output ? { ...gathered, ...output } : gathered;
}

/** The outputs that every step has besides those of its type, as they read where it did not fail and was not skipped. */
export const USUAL_ENDING: JsonObject = { skipped: false, failed: false, error: '' };

/** What later steps read of a step that failed. */
export function withFailure(output: JsonObject | undefined, error: string): JsonObject {
  return { ...output, failed: true, error };
}
