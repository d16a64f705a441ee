import type { WorkflowEntry } from '../../app/api.ts';
import { BatonError, messageOf } from '../../model/errors.ts';
import { parseJsonOrThrow, type JsonObject } from '../../model/json.ts';
import type { Input } from '../../model/workflow/workflow.ts';

const ARGS: Input = { type: 'string', optional: true, description: 'Text, or a JSON object or list.' };

/** A script declares no inputs, and is asked for its `args`. */
export function withArgs(entry: WorkflowEntry): WorkflowEntry {
  return entry.script ? { ...entry, inputs: { args: ARGS } } : entry;
}

/** Text may begin with a bracket, but what begins with a brace was meant as JSON. */
export function readArgs(entry: WorkflowEntry, typed: JsonObject): JsonObject {
  const { args } = typed;
  if (!entry.script || typeof args !== 'string' || !/^\s*[[{]/.test(args)) return typed;
  try {
    return { ...typed, args: parseJsonOrThrow(args) };
  } catch (error) {
    if (args.trimStart().startsWith('[')) return typed;
    throw new BatonError('bad-input', `"args" begins like JSON, but is not. ${messageOf(error)}`);
  }
}
