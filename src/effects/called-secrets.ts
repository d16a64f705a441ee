import { BatonError } from '../model/errors.ts';
import { member } from '../model/json.ts';
import { namesInPath } from '../model/secrets/fields.ts';
import type { Step } from '../model/steps/registry.ts';
import { referencesOf, type Reference } from '../model/templates/references.ts';
import { isWrittenOut } from '../model/templates/template.ts';
import { allSteps, type Workflow } from '../model/workflow/workflow.ts';

type Definitions = (id: string) => Promise<Workflow>;

const pathOf = (names: string[]): string => names.map((name) => `["${name}"]`).join('');

/** The paths whose values a step gives to secret inputs. One that is only tested, as in `a && b`, is not among them. */
function givenAsSecrets(step: Step, { secrets }: Workflow): Reference[] {
  const names = secrets.map((secret) => namesInPath(secret)[0]);
  return referencesOf(step).filter(({ site: { path }, placeholder: { expression } }) => {
    const isPassed = expression.kind === 'path' || member(expression, 'operator') === '??';
    return isPassed && path[0] === 'inputs' && names.includes(String(path[1]));
  });
}

/**
 * The workflow, with all marked as secret that the workflows it calls will treat so: its inputs, variables and steps'
 * outputs that it gives to their secret inputs. They are then masked from the start, not from the call.
 */
export async function withCalledSecrets(
  workflow: Workflow,
  definitions: Definitions,
  seen = new Map<string, Workflow | undefined>(),
): Promise<Workflow> {
  const given: Pick<Reference, 'root' | 'names'>[] = [];
  for (const step of allSteps(workflow)) {
    if (step.type !== 'workflow' || !isWrittenOut(step.workflow)) continue;
    if (!seen.has(step.workflow)) {
      seen.set(step.workflow, undefined);
      // A workflow that cannot be loaded fails the step that calls it, with the reason.
      const found = await definitions(step.workflow).catch((error: unknown) => {
        if (!(error instanceof BatonError)) throw error;
      });
      if (found) seen.set(step.workflow, await withCalledSecrets(found, definitions, seen));
    }
    const called = seen.get(step.workflow);
    if (!called) continue;
    const variables = called.env.filter((name) => called.secrets.includes(`env.${name}`));
    given.push(...givenAsSecrets(step, called), ...variables.map((name) => ({ root: 'env' as const, names: [name] })));
  }
  if (given.length === 0) return workflow;

  const marked = structuredClone(workflow);
  const add = (list: string[] = [], item: string): string[] => [...new Set([...list, item])];
  for (const { root, names } of given) {
    const [name = '', ...rest] = names;
    if (root === 'inputs') marked.secrets = add(marked.secrets, rest.length > 0 ? pathOf(names) : name);
    if (root === 'env') [marked.secrets, marked.env] = [add(marked.secrets, `env.${name}`), add(marked.env, name)];
    if (root !== 'steps') continue;
    for (const step of allSteps(marked))
      if (step.id === name) step.secretOutputs = add(step.secretOutputs, pathOf(rest) || '*');
  }
  return marked;
}
