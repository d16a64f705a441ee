import { BatonError } from '../../../model/errors.ts';
import { isObject, member, type Json, type JsonObject } from '../../../model/json.ts';
import type { Call } from '../../../model/steps/script-turn.ts';
import { agentOptions, agentWork } from './agent-call.ts';
import type { Calls, ScriptCall } from './calls.ts';
import type { Sessions } from './sessions.ts';

/** A failure that the script may catch. */
export class Rejection extends Error {}

interface CallContext {
  calls: Calls;
  sessions: Sessions;
}

function named(what: string, value: Json | undefined): string {
  if (typeof value === 'string' && value !== '') return value;
  throw new BatonError('bad-call', `Give the name of ${what}.`);
}

async function resultOf({ calls }: CallContext, call: ScriptCall): Promise<Json> {
  const { output, error } = await calls.start(call).ended;
  if (error !== undefined) throw new Rejection(error);
  return output.result ?? null;
}

async function agent({ args: [prompt, given], phase }: Call, { calls }: CallContext): Promise<Json> {
  const options = agentOptions(given, calls.tolerant);
  const call = agentWork(calls.step, prompt, options, phase);
  const seq = options.write ? calls.nextWriter() : 0;
  const { output, error } = await calls.start(call).ended;
  if (error !== undefined) return null;
  const { response: text = '', data = null, branch = null, worktreeDir = null, files = [] } = output;
  if (!options.write) return options.schema ? data : text;
  const { changed = false, insertions = 0, deletions = 0 } = output;
  const structured = options.schema ? data : null;
  return { text, structured, seq, branch, worktreeDir, changed, files, insertions, deletions };
}

async function merge({ args: [given], phase }: Call, { calls }: CallContext): Promise<Json> {
  const branches = [given ?? []].flat().flatMap((item) => {
    const branch = member(item, 'branch');
    return typeof branch === 'string' && branch !== '' && member(item, 'changed') !== false ? branch : [];
  });
  const nothing: JsonObject = { merged: [], conflicts: [], skipped: [], error: null };
  if (branches.length === 0) return nothing;
  const label = `Merge ${branches.length === 1 ? branches[0] : `${branches.length} branches`}`;
  const { output, error = null } = await calls.start({
    type: 'merge',
    fields: { branches, failOnConflict: false },
    label,
    phase,
    pool: 'merges',
  }).ended;
  return { ...nothing, ...(error === null || Array.isArray(output?.merged) ? output : {}), error };
}

function mcp(
  context: CallContext,
  phase: string | undefined,
  label: string,
  fields: ScriptCall['fields'],
): Promise<Json> {
  // A list changes nothing, so after a crash it is fetched again unasked.
  const idempotent = fields.tool === undefined || undefined;
  return resultOf(context, { type: 'mcp', fields: { ...fields, idempotent }, label, phase, pool: 'tools' });
}

const answers: Record<string, (call: Call, context: CallContext) => Promise<Json> | Json> = {
  agent,
  merge,
  'mcp.servers': ({ phase }, context) => mcp(context, phase, 'List servers', {}),
  'mcp.tools'({ args, phase }, context) {
    const server = named('a server', args[0]);
    return mcp(context, phase, `List tools of ${server}`, { server });
  },
  'mcp.call'({ args: [first, second, args], phase }, context) {
    const [server, tool] = [named('a server', first), named('a tool', second)];
    if (!isObject(args ?? {})) throw new BatonError('bad-call', "A tool's arguments must be an object.");
    return mcp(context, phase, `${server}.${tool}`, { server, tool, args: args ?? {} });
  },
  workflow({ args: [which, args], phase }, context) {
    const workflow = named('a workflow, or the path of a script', member(which, 'scriptPath') ?? which);
    const inputs = isObject(args) ? args : args === undefined || args === null ? {} : { args };
    return resultOf(context, { type: 'workflow', fields: { workflow, inputs }, label: workflow, phase });
  },
  spawnSession: ({ args: [options], phase }, { sessions }) => sessions.spawn(options, phase),
  sessionStatus: ({ args: [which] }, { sessions }) => sessions.status(which),
  waitSession: ({ args: [which] }, { sessions }) => sessions.wait(which),
  sendToSession: ({ args: [which, text], phase }, { sessions }) => sessions.send(which, text, phase),
  cancelSession: ({ args: [which] }, { sessions }) => sessions.cancel(which),
};

/** Rejects with a `Rejection` for the script, or with a `BatonError` where the script itself is at fault. */
export async function answer(call: Call, context: CallContext): Promise<Json> {
  return answers[call.name]!(call, context);
}
