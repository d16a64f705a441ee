import { BatonError, offer } from '../../../model/errors.ts';
import { isNumber } from '../../../model/exact-number.ts';
import { asText, isObject, type Json, type JsonObject } from '../../../model/json.ts';
import type { Step } from '../../../model/steps/registry.ts';
import { AGENT_OPTIONS as KINDS } from '../../../model/steps/script-options.ts';
import type { ScriptCall } from './calls.ts';

export interface AgentOptions {
  label?: string;
  phase?: string;
  model?: string;
  effort?: string;
  agent?: string;
  agentType?: string;
  isolation?: string;
  schema?: JsonObject;
  write?: boolean;
  worktree?: boolean;
}

export function agentOptions(given: Json | undefined, tolerant: boolean): AgentOptions {
  if (!isObject(given ?? {})) throw new BatonError('bad-call', 'The options must be an object.');
  const entries = Object.entries((given ?? {}) as JsonObject).flatMap(([name, value]): [string, Json][] => {
    if (!Object.hasOwn(KINDS, name) && tolerant) return [];
    if (!Object.hasOwn(KINDS, name))
      throw new BatonError('bad-call', `There is no option "${name}".${offer(name, Object.keys(KINDS))}`);
    if (value === null) return [];
    if (KINDS[name] === 'string' && isNumber(value)) return [[name, asText(value)]];
    if (typeof value !== KINDS[name]) throw new BatonError('bad-call', `"${name}" must be of type ${KINDS[name]}.`);
    return [[name, value]];
  });
  const options: AgentOptions = Object.fromEntries(entries);
  if (options.isolation && options.isolation !== 'worktree')
    throw new BatonError('bad-call', 'The only "isolation" is "worktree".');
  return options;
}

export function agentWork(
  script: Step<'script'>,
  prompt: Json | undefined,
  options: AgentOptions,
  current?: string,
): ScriptCall {
  if (typeof prompt !== 'string' || prompt.trim() === '')
    throw new BatonError('bad-call', 'The prompt must be text, and not empty.');
  const { label, phase = current, effort, schema, agent = options.agentType } = options;
  const worktree = Boolean(options.write ?? options.worktree) || Boolean(options.isolation);
  const model = options.model ?? script.phases?.find(({ title }) => title === phase)?.model;
  const readOnly = !worktree && !script.editsWorkspace;
  return {
    type: 'agent',
    fields: { prompt, agent, model, effort, schema, readOnly, worktree: worktree || undefined, lenient: true },
    label: label ?? prompt.trim().split('\n', 1)[0]!,
    phase,
    pool: worktree ? 'writers' : 'readers',
  };
}
