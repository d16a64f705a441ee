import { waitOf } from '../../effects/describe-wait.ts';
import { Masker } from '../../effects/masker.ts';
import { listOf } from '../../model/steps/items.ts';
import { BatonError } from '../../model/errors.ts';
import { isObject, member, type Json, type JsonObject } from '../../model/json.ts';
import type { Wait } from '../../model/run/events.ts';
import { outputsRead } from '../../model/run/fold-run.ts';
import { parentOf, pinLabelsOf, sectionKey, stepIdOf, stepKey, type Key } from '../../model/run/keys.ts';
import { secretsAtPaths, unmatchedPaths } from '../../model/secrets/paths.ts';
import { isWholeCredential } from '../../model/secrets/variables.ts';
import { recordOf, type Step } from '../../model/steps/registry.ts';
import type { Values } from '../../model/templates/evaluate.ts';
import type { Root } from '../../model/templates/expression.ts';
import { MASK, renderFields } from '../../model/templates/render.ts';
import type { RunRow } from '../../store/history.ts';
import { childEnv } from '../../system/child-env.ts';
import type { Origin, SampleScope, SampleSource } from '../../views/samples.ts';
import { pinsOf } from '../reruns/pins.ts';
import type { Workspace } from '../workspace.ts';
import { listsOf } from './sampled-lists.ts';

/** The latest run may have stopped early, or have tried one step, so a few before it are searched too. */
const RUNS_SEARCHED = 5;

/** What the templates of one step would read. Runs are read as they are stored, so their secrets are masked already. */
export interface Samples {
  values: Values;
  /** Where the sample of a step or an input is from. Undefined if it has none. */
  originOf(root: Exclude<Root, 'env'>, name: string): Origin | undefined;
  /** Whether there is a run, so that an input which has no sample was left out. */
  hasRun: boolean;
  /** Takes out the secrets that a pin may hold, and those that have been declared since the run. */
  mask(text: string): string;
}

type Found<Value> = { value: Value; origin: Origin } | undefined;

const valuesIn = (all: Map<string, Found<Json>>): JsonObject =>
  Object.fromEntries([...all].flatMap(([name, found]) => (found ? [[name, found.value]] : [])));

/** As the engine gives it to `onFailure` and `finally`, less the stack. */
function errorIn({ views }: Workspace, row: RunRow): JsonObject {
  const failed = [...views.state(row).steps.values()].find(
    ({ key, status, tolerated }) => status === 'failed' && !tolerated && !parentOf(key),
  );
  return { message: failed?.error ?? '', stepId: failed?.id ?? '', stack: '' };
}

/** The run's latest question, as `onWait` is given it. */
function lastWaitIn({ history, host }: Workspace, row: RunRow): Wait | undefined {
  const events = history.batches(row, 0).flatMap((batch) => batch.events);
  const asked = events.findLast((event) => event.type === 'began' && event.question);
  return asked?.type === 'began' ? waitOf(host, row.id, { ...asked.question!, key: asked.key }) : undefined;
}

function itemAt(items: Json | undefined, index: number, values: Values): Json | undefined {
  try {
    return listOf(renderFields({ type: 'iterator', items } as Step, values).items ?? null)[index];
  } catch (error) {
    // The container's own field says what is wrong with it.
    if (error instanceof BatonError) return undefined;
    throw error;
  }
}

/** The values that `secretOutputs` name today, in runs and pins that were stored before they did. */
function unmaskedSecrets({ views }: Workspace, rows: RunRow[], pins: JsonObject, scope: SampleScope): Json[] {
  if (scope.secretOutputs.length === 0) return [];
  const stored = [
    ...Object.entries(pins).map(([label, output]) => ({ id: stepIdOf(label), output })),
    ...rows.flatMap((row) => [...views.state(row).steps.values()]),
  ];
  const pathsById = new Map<string, string[]>();
  for (const { id, paths } of scope.secretOutputs) pathsById.set(id, [...(pathsById.get(id) ?? []), ...paths]);
  return stored
    .flatMap((step) => {
      const paths = pathsById.get(step.id);
      const output = paths && step.output;
      if (!paths || !isObject(output) || output.skipped === true) return [];
      return [...secretsAtPaths(output, paths), ...unmatchedPaths(output, paths).flatMap(({ secrets }) => secrets)];
    })
    .filter((value) => value !== MASK);
}

export function samplesFor(workspace: Workspace, source: SampleSource, scope: SampleScope): Samples {
  const { history, views, store, env } = workspace;
  const { workflowId, runId, asItRan } = source;
  const rows = runId === undefined ? history.list({ workflowId, limit: RUNS_SEARCHED }) : [history.row(runId)];
  const [latest] = rows;
  const pins = asItRan ? {} : pinsOf(store, workflowId);
  const lists = listsOf(scope, source.key, () => rows.map((row) => views.state(row)));

  function outputAt(key: Key, type: string): Found<JsonObject> {
    const pin = pinLabelsOf(key)
      .map((label) => member(pins, label) as JsonObject | undefined)
      .find(Boolean);
    if (pin) return { value: { ...recordOf({ type })?.quietOutputs(pin), ...pin }, origin: 'pin' };
    for (const row of rows) {
      const value = outputsRead(views.state(row).steps.get(key));
      if (value) return { value, origin: 'run' };
    }
    return undefined;
  }

  const masker = new Masker(env);
  const unmasked = unmaskedSecrets(workspace, rows, pins, scope);
  masker.add(unmasked);
  const outputs = new Map(
    scope.steps.map(({ id, type, section, depth }) => [
      id,
      outputAt(stepKey(depth === 0 ? sectionKey(section) : lists[depth]!.key, id), type),
    ]),
  );
  const previous = new Map<string, Found<JsonObject>>();
  for (const [depth, { round = [] }] of scope.containers.entries()) {
    const { before } = lists[depth + 1]!;
    for (const { id, type } of round)
      previous.set(id, before === undefined ? undefined : outputAt(stepKey(before, id), type));
  }
  // A short value of a secret map is known only by its name, which the text of a sample may lack.
  for (const found of unmasked.length > 0 ? [...outputs.values(), ...previous.values()] : [])
    if (found) found.value = masker.json(found.value) as JsonObject;
  const variables = Object.entries(childEnv(env));
  const isListed = (name: string): boolean => scope.secrets.includes(name) || scope.secrets.includes(`env.${name}`);
  masker.add(variables.flatMap(([name, value]) => (isListed(name) ? value : [])));
  // What a variable was in a past run is sealed.
  const plain = asItRan ? [] : variables.filter(([name, value]) => !isListed(name) && !isWholeCredential(name, value));
  const inputs = new Map<string, Found<Json>>();
  const given = { default: asItRan ? {} : scope.defaults, run: latest ? history.start(latest).inputs : {} };
  for (const origin of ['default', 'run'] as const)
    for (const [name, value] of Object.entries(given[origin])) {
      const secret = scope.secrets.includes(name);
      if (secret && value !== MASK) masker.add(value);
      inputs.set(name, { value: secret ? MASK : value, origin });
    }
  if (latest && (scope.section === 'onFailure' || scope.section === 'finally'))
    inputs.set('error', { value: errorIn(workspace, latest), origin: 'run' });
  const wait = scope.section === 'onWait' && rows.map((row) => lastWaitIn(workspace, row)).find(Boolean);
  if (wait) inputs.set('wait', { value: wait, origin: 'run' });

  const valuesNow = (): Values => ({
    inputs: valuesIn(inputs),
    previous: valuesIn(previous),
    env: Object.fromEntries(plain),
    run: {
      workflowId,
      ...(latest && { id: latest.id, startedAt: new Date(latest.started_at).toISOString() }),
      ...(latest?.ended_at && scope.section !== 'steps' && { status: latest.status, cost: latest.cost }),
    },
    step: (id) => outputs.get(id)?.value,
  });
  for (const [depth, { items, caseId, round }] of scope.containers.entries()) {
    if (caseId !== undefined) continue;
    const [index, read] = [lists[depth + 1]!.index, valuesNow()];
    let origin: Origin = latest ? 'run' : 'default';
    const step = (id: string): JsonObject | undefined => {
      origin = outputs.get(id)?.origin ?? origin;
      return read.step(id);
    };
    const item = round ? undefined : itemAt(items, index, { ...read, step });
    if (!round) inputs.set('item', item === undefined ? undefined : { value: item, origin });
    inputs.set('index', { value: index, origin });
  }

  const values = valuesNow();
  return {
    values,
    originOf(root, name) {
      // That the first round has none is its real value.
      if (root === 'previous')
        return previous.has(name) ? (previous.get(name)?.origin ?? (latest ? 'run' : 'default')) : undefined;
      if (root === 'run') return Object.hasOwn(values.run, name) ? (latest ? 'run' : 'default') : undefined;
      return (root === 'steps' ? outputs : inputs).get(name)?.origin;
    },
    hasRun: latest !== undefined,
    mask: (text) => masker.text(text),
  };
}
