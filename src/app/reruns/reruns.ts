import { existsSync } from 'node:fs';
import type { Presets } from '../../engine/frame.ts';
import type { RunStart } from '../../engine/interpret.ts';
import { BatonError, codeOf, offer } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import { FOLDERS_KEY, isOfWorktree, isWithin, mainKey, pathOf, withoutTries, type Key } from '../../model/run/keys.ts';
import { isService, type Step } from '../../model/steps/registry.ts';
import { upstreamOf } from '../../model/workflow/graph.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import { summaryOf, type History, type RunRow } from '../../store/history.ts';
import type { RerunRequest, TryRequest } from '../api.ts';
import type { StartPlan } from '../runs/start-plan.ts';
import { withWorktree } from '../runs/start.ts';
import { isNamed } from '../runs/state-cache.ts';
import type { Workspace } from '../workspace.ts';
import { presetsForPins } from './pin-secrets.ts';
import { distinct, replayStored, RUNS_SEARCHED, type Replayed } from './replay-stored.ts';
import { pinnedIn, reusableIn, withoutDiscarded, withoutFailures } from './reusable.ts';

type Parts = Workspace['parts'];

/** An input that the workflow no longer has is dropped. */
function keptInputs({ inputs, openInputs }: Workflow, old: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(old).filter(([name]) => openInputs || Object.hasOwn(inputs, name)));
}

function keyOf({ views }: Parts, row: RunRow, workflow: Workflow, name: string): Key {
  if (workflow.steps.some(({ id }) => id === name)) return mainKey(name);
  const steps = [...views.state(row).steps.values()];
  const exact = steps.find(({ key }) => isNamed(key, name));
  if (exact) return withoutTries(exact.key);
  const inItems = steps.find(({ key, id }) => pathOf(key) === name || id === name);
  if (inItems) return pathOf(inItems.key);
  const known = new Set([...workflow.steps.map(({ id }) => id), ...steps.map(({ key }) => pathOf(key))]);
  throw new BatonError('unknown-step', `That run has no step "${name}".${offer(name, [...known])}`);
}

/** What gives a new run the worktrees and artifacts of an ended one, if that has any. */
function goingOnFrom(row: RunRow, { start, settled }: { start: RunStart; settled: Key[] }): RunStart['goesOn'] {
  const hasOwn = settled.some((key) => isWithin(key, FOLDERS_KEY) || isOfWorktree(key));
  const workOf = start.goesOn?.workOf ?? (hasOwn ? row.id : undefined);
  return workOf === undefined || row.ended_at === null ? undefined : { workOf, rerunOf: row.id };
}

/** A start that reuses all that it can, and the run that it is taken from. */
export async function rerunStart(
  parts: Parts,
  row: RunRow,
  request: RerunRequest,
): Promise<{ order: StartPlan; old: Replayed }> {
  if (row.ended_at === null)
    throw new BatonError('run-active', `Run ${row.id} is still ${row.status}. Resume it, or cancel it first.`);
  const path = parts.history.start(row).file;
  const { workflow, file } = await parts.catalog.get(path && existsSync(path) ? path : row.workflow_id, true);
  const old = await replayStored(parts, row);
  const from = request.from === undefined ? undefined : keyOf(parts, row, workflow, request.from);
  const { pinned, secrets } = await presetsForPins(parts, workflow, request.pinned);
  const goesOn = goingOnFrom(row, old);
  const reusable = withoutDiscarded(parts.host, reusableIn(old));
  // All that is left to do of a completed run is what failed in it.
  const reuse = row.status === 'completed' && from === undefined ? withoutFailures(reusable) : reusable;
  const order: StartPlan = {
    workflow: withWorktree(workflow, old.start.workflow.worktree !== undefined),
    file,
    goesOn,
    source: request.source,
    inputs: { ...keptInputs(workflow, old.start.inputs), ...request.inputs },
    presets: {
      reuse,
      from,
      pinned,
      secrets: distinct([...old.secrets, ...secrets]),
    },
    about: { rerunOf: row.id, workOf: goesOn?.workOf, pinned: pinned && true },
  };
  return { order, old };
}

/** A trial that is named has only some outputs, and the run that it was a trial of gives the rest. */
function rowsToBorrowFrom(history: History, workflowId: string, runId: string | undefined): RunRow[] {
  if (!runId) return history.list({ workflowId, limit: RUNS_SEARCHED });
  const row = history.row(runId);
  const { trialOf } = summaryOf(row);
  try {
    return trialOf ? [row, history.row(trialOf)] : [row];
  } catch (error) {
    if (codeOf(error) !== 'unknown-run') throw error;
    return [row];
  }
}

function servesIn({ views }: Parts, row: RunRow, id: string): boolean {
  return row.ended_at === null && views.state(row).steps.get(mainKey(id))?.detail?.service?.status === 'serving';
}

export async function trialStart(parts: Parts, request: TryRequest): Promise<StartPlan> {
  const { history, catalog } = parts;
  const { workflow, file } = await catalog.get(request.workflow, true);
  const byId = new Map(workflow.steps.map((step) => [step.id, step]));
  const step = byId.get(request.step);
  if (!step)
    throw new BatonError(
      'unknown-step',
      `"${request.step}" is not in the main list.${offer(request.step, [...byId.keys()])}`,
    );
  const before = new Set(upstreamOf(step, byId));
  const given = await presetsForPins(parts, workflow, request.pinned);
  const pins = Object.entries(given.pinned ?? {}).filter(([label]) => label !== step.id);
  const presets = {
    pinned: Object.fromEntries(pins),
    borrowed: [] as string[],
    secrets: given.secrets,
  } satisfies Presets;
  const unpinned = (steps: Step[]): string[] =>
    steps.map(({ id }) => id).filter((id) => !Object.hasOwn(presets.pinned, id));
  const [services, others] = [[...before].filter(isService), [...before].filter((each) => !isService(each))];
  const missing = (): string[] => unpinned(others);
  let inputs: JsonObject | undefined;
  let goesOn: RunStart['goesOn'];
  const rows = rowsToBorrowFrom(history, workflow.id, request.runId);
  const first = rows[0] && summaryOf(rows[0]);
  const trialOf = first?.tried === undefined ? first?.runId : first.trialOf;
  for (const row of rows) {
    // A service is borrowed only from a run in which it still serves. Otherwise the trial starts its own.
    const wanted = [...missing(), ...unpinned(services).filter((id) => servesIn(parts, row, id))];
    if (inputs && wanted.length === 0) continue;
    const old = await replayStored(parts, row);
    const { start, outputs, secrets } = old;
    const [pinned, borrowed] = [pinnedIn(old), new Set(start.presets?.borrowed)];
    // The step needs the files that came with the outputs of those before it.
    if (!inputs && before.size > 0) goesOn = goingOnFrom(row, old);
    inputs ??= keptInputs(workflow, start.inputs);
    presets.secrets = distinct([...presets.secrets, ...secrets]);
    for (const id of wanted) {
      const output = outputs.get(mainKey(id));
      const real = !pinned.has(mainKey(id)) || borrowed.has(id);
      if (output && (real || request.runId)) presets.pinned[id] = output;
      if (output && real) presets.borrowed.push(id);
    }
  }
  if (missing().length > 0)
    throw new BatonError(
      'no-outputs',
      `"${step.id}" comes after steps that have no output yet: ${missing().join(', ')}. Run the workflow, or pin their outputs.`,
    );
  const steps = workflow.steps.filter((other) => other === step || before.has(other));
  const { onWait: _, ...tried } = withWorktree(workflow, request.worktree);
  return {
    workflow: { ...tried, steps, onFailure: [], finally: [] },
    file,
    source: request.source,
    inputs: { ...inputs, ...request.inputs },
    presets,
    goesOn: goesOn && { ...goesOn, isTrial: true },
    about: {
      tried: step.id,
      trialOf,
      workOf: goesOn?.workOf,
      pinned: Object.keys(presets.pinned).length > 0 || undefined,
    },
  };
}
