import type { Loaded } from '../engine/control/workflow.ts';
import { loadValue } from '../language/load.ts';
import { BatonError, isError } from '../model/errors.ts';
import type { Json, JsonObject } from '../model/json.ts';
import type { Workflow } from '../model/workflow/workflow.ts';
import { childEnv } from '../system/child-env.ts';
import { withCalledSecrets } from './called-secrets.ts';
import type { EffectHandler } from './context.ts';

/** The values of the variables that a workflow's templates name, or that it lists as secrets. */
export function envFor(workflow: Workflow, env: NodeJS.ProcessEnv): Record<string, string> {
  return childEnv(
    Object.fromEntries(workflow.env.flatMap((name) => (typeof env[name] === 'string' ? [[name, env[name]]] : []))),
  );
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
    const asker = { runId: context.runId, scripted: 'id' in source ? source.scripted : true };
    const definitions = (id: string): Promise<Workflow> => context.host.definition(id, asker);
    const found = await ('id' in source ? definitions(source.id) : checked(source.definition));
    const workflow = await withCalledSecrets(found, definitions);
    const env = envFor(workflow, context.host.env);
    for (const [name, value] of Object.entries(env)) context.readEnv(name, value);
    const loaded: Loaded = { workflow, ...(workflow.env.length > 0 && { $sealed: { env } }) };
    return loaded as unknown as JsonObject;
  },
};
