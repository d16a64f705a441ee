import { BatonError } from '../model/errors.ts';
import { member } from '../model/json.ts';
import { inferredPath } from '../model/secrets/inner-paths.ts';
import { namesInPath } from '../model/secrets/paths.ts';
import { innerSteps, type Step } from '../model/steps/registry.ts';
import { referencesOf, type Reference } from '../model/templates/references.ts';
import { isWrittenOut } from '../model/templates/template.ts';
import { allSteps, type Workflow } from '../model/workflow/workflow.ts';

type Definitions = (id: string) => Promise<Workflow>;

type Given = Pick<Reference, 'root' | 'names'>;

/** The paths whose values a step gives in a field. One that is only tested, as in `a && b`, is not among them. */
function passedIn(step: Step, field: string): Reference[] {
  return referencesOf(step).filter(
    ({ site: { path }, placeholder: { expression }, tested }) =>
      path[0] === field && !tested && expression.kind !== 'not' && (member(expression, 'operator') ?? '??') === '??',
  );
}

function givenAsSecrets(step: Step, { secrets }: Workflow): Reference[] {
  const names = secrets.map((secret) => namesInPath(secret)[0]);
  return passedIn(step, 'inputs').filter(({ site }) => names.includes(String(site.path[1])));
}

/** An iterator's item comes from what its `items` name. */
function originsOf(given: Given, step: Step, workflow: Workflow): Given[] {
  const [name, ...within] = given.names;
  if (given.root !== 'inputs' || name !== 'item') return [given];
  const holderOf = (inner: Step): Step | undefined =>
    allSteps(workflow).find((outer) => innerSteps(outer).some((held) => held.step === inner));
  let iterator = holderOf(step);
  while (iterator && iterator.type !== 'iterator') iterator = holderOf(iterator);
  if (!iterator) return [given];
  return passedIn(iterator, 'items').flatMap(({ root, names, site }) => {
    // In a list that is written out, a template gives one item, or a part of one.
    const part = site.path.slice(2);
    if (part.some((each, index) => index < within.length && String(each) !== within[index])) return [];
    const rest = site.path.length === 1 ? ['*', ...within] : within.slice(part.length);
    return originsOf({ root, names: [...names, ...rest] }, iterator, workflow);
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
  const given: Given[] = [];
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
    given.push(...givenAsSecrets(step, called).flatMap((each) => originsOf(each, step, workflow)));
    given.push(...variables.map((name) => ({ root: 'env' as const, names: [name] })));
  }
  if (given.length === 0) return workflow;

  const marked = structuredClone(workflow);
  const add = (list: string[] = [], item: string): string[] => [...new Set([...list, item])];
  for (const { root, names } of given) {
    const [name = '', ...rest] = names;
    if (root === 'inputs') marked.secrets = add(marked.secrets, rest.length > 0 ? inferredPath(names) : name);
    if (root === 'env') [marked.secrets, marked.env] = [add(marked.secrets, `env.${name}`), add(marked.env, name)];
    if (root !== 'steps' && root !== 'previous') continue;
    for (const step of allSteps(marked))
      if (step.id === name) step.secretOutputs = add(step.secretOutputs, inferredPath(rest) || '*');
  }
  return marked;
}
