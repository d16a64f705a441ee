import { resolveInputs, secretsOf } from '../../language/inputs.ts';
import { BatonError } from '../../model/errors.ts';
import { isObject, mapValues, type JsonObject } from '../../model/json.ts';
import { limits } from '../../model/limits.ts';
import { originalOf, originalsFor, withoutOriginals } from '../../model/originals.ts';
import type { Outcome } from '../../model/run/events.ts';
import { stepKey, tryKey, type Key } from '../../model/run/keys.ts';
import { namesInStep, withOuterSecrets } from '../../model/secrets/inner-paths.ts';
import type { EffectRequests } from '../../model/steps/effect.ts';
import { stepRecords, type Step } from '../../model/steps/registry.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import type { Attempt, Frame, Result, Run } from '../frame.ts';
import { since } from '../revision.ts';

/** The outputs of the `load` effect. What stands under `$sealed` is stored only in encrypted form. */
export interface Loaded {
  workflow: Workflow;
  $sealed?: { env: Record<string, string> };
}

async function load(run: Run, key: Key, source: EffectRequests['load']['source']): Promise<Outcome> {
  const outcome = await run.runtime.perform(key, { type: 'load', source, timeoutMs: 60_000 });
  return outcome.status === 'interrupted' ? load(run, `${key}+`, source) : outcome;
}

async function runLoaded(
  attempt: Attempt,
  loading: () => Promise<Outcome>,
  inputsFor: (workflow: Workflow) => JsonObject,
): Promise<Result> {
  const { key, frame } = attempt;
  if (frame.depth >= limits.nesting)
    throw new BatonError('too-deep', `Workflows are nested past the limit of ${limits.nesting}. Does one run itself?`);
  const outcome = await loading();
  if (outcome.status === 'failed') return { status: 'failed', error: outcome.error };
  if (outcome.status !== 'done') return { status: 'cancelled' };
  const { workflow, $sealed } = outcome.output as unknown as Loaded;
  const given = inputsFor(workflow);
  const resolved = resolveInputs(workflow, { inputs: withoutOriginals(given) });
  const inputs = { ...resolved, ...originalsFor(mapValues(resolved, (_, name) => originalOf(given, name))) };
  const values = secretsOf(workflow, resolved, $sealed?.env ?? {});
  if (values.length > 0) frame.run.runtime.report({ type: 'secrets', key, values });
  const about = { ...frame.about, workflowId: workflow.id };
  const inner = { ...frame, list: undefined, depth: frame.depth + 1, inputs, env: $sealed?.env ?? {}, about };
  const steps = withOuterSecrets(workflow.steps, attempt.step.secretOutputs, ([output, ...rest], id) => {
    if (output === 'steps' || output === '*') return namesInStep(rest, id);
    const last = workflow.steps.at(-1)!;
    if (output !== 'result' || id !== last.id) return undefined;
    return 'result' in stepRecords[last.type].outputs ? [output, ...rest] : rest;
  });
  return attempt.runWorkflow(steps === workflow.steps ? workflow : { ...workflow, steps }, inner, key);
}

export function loadNamed({ run, scripted }: Frame, id: string): Promise<Outcome> {
  const known = run.loaded.get(id) ?? { tries: 0 };
  run.loaded.set(id, known);
  if (known.outcome) return known.outcome;
  known.outcome = load(run, tryKey(stepKey('workflows', id), ++known.tries), { id, scripted });
  void known.outcome.then(({ status }) => {
    if (status === 'failed' && run.revision >= since.reloadAfterFailure) delete known.outcome;
  });
  return known.outcome;
}

export function runNamed(attempt: Attempt<Step<'workflow'>>, fields: JsonObject): Promise<Result> {
  const loading = (): Promise<Outcome> => loadNamed(attempt.frame, fields.workflow as string);
  return runLoaded(attempt, loading, () => (fields.inputs as JsonObject | undefined) ?? {});
}

/** A returned workflow is given the `inputs` returned beside it, over those of the script that it has a use for. */
export function runReturned(attempt: Attempt<Step<'eval'>>, returned: JsonObject): Promise<Result> {
  const { key, frame } = attempt;
  const loading = (): Promise<Outcome> => load(frame.run, `${key}#load`, { definition: returned.workflow! });
  return runLoaded(attempt, loading, (workflow) => {
    const inherited = Object.entries(withoutOriginals(frame.inputs)).filter(
      ([name]) => workflow.openInputs || name in workflow.inputs,
    );
    return { ...Object.fromEntries(inherited), ...(isObject(returned.inputs) && returned.inputs) };
  });
}
