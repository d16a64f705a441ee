import type { Loaded } from '../engine/control/workflow.ts';
import { loadValue } from '../language/load.ts';
import { BatonError, isError } from '../model/errors.ts';
import type { Json, JsonObject } from '../model/json.ts';
import type { Workflow } from '../model/workflow/workflow.ts';
import type { EffectHandler } from './context.ts';

/** The values of the variables that a workflow's templates name. */
export function envFor(workflow: Workflow, env: NodeJS.ProcessEnv): Record<string, string> {
  return Object.fromEntries(workflow.env.flatMap((name) => (typeof env[name] === 'string' ? [[name, env[name]]] : [])));
}

async function checked(definition: Json): Promise<Workflow> {
  const { workflow, problems } = await loadValue(definition, 'returned');
  const errors = workflow ? problems.filter(isError) : problems;
  if (workflow && errors.length === 0) return workflow;
  const lines = errors.map(({ path, message }) => `${path.join('.') || 'workflow'}: ${message}`);
  throw new BatonError('invalid-workflow', ['The script returned a workflow that is not valid.', ...lines].join('\n'));
}

export const load: EffectHandler<'load'> = {
  async run({ source }, context) {
    const workflow = await ('id' in source
      ? context.host.definition(source.id, { runId: context.runId, scripted: source.scripted })
      : checked(source.definition));
    const env = envFor(workflow, context.host.env);
    for (const [name, value] of Object.entries(env)) context.readEnv(name, value);
    const loaded: Loaded = { workflow, ...(workflow.env.length > 0 && { $sealed: { env } }) };
    return loaded as unknown as JsonObject;
  },
};
