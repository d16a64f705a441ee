import { existsSync } from 'node:fs';
import type { Presets } from '../engine/frame.ts';
import type { RunStart } from '../engine/interpret.ts';
import type { RunRow } from '../local/history.ts';
import { rehearse, type Rehearsal } from '../local/rehearsal.ts';
import type { StartOrder } from '../local/supervisor.ts';
import { secretsAt } from '../local/vault.ts';
import { BatonError, offer } from '../model/errors.ts';
import { emptyRun, foldRun } from '../model/fold-run.ts';
import type { Json, JsonObject } from '../model/json.ts';
import { labelOf, sectionKey, stepKey, type Key } from '../model/keys.ts';
import { upstreamOf } from '../model/upstream.ts';
import type { Workflow } from '../model/workflow.ts';
import type { RerunPlan, RerunRequest, TryRequest } from './api.ts';
import type { Catalog } from './catalog.ts';
import { checkPins } from './pins.ts';
import type { RunParts } from './run-control.ts';

/** How many of a workflow's runs a trial looks through for the outputs that it needs. */
const RUNS_SEARCHED = 20;

export type Order = Omit<StartOrder, 'env'>;
type Parts = RunParts & { catalog: Catalog };

const mainKey = (id: string): Key => stepKey(sectionKey('steps'), id);

async function recall({ supervisor }: Parts, row: RunRow): Promise<Rehearsal & { start: RunStart; secrets: Json[] }> {
  const { start, recording } = supervisor.read(row);
  const secrets = [...secretsAt(start), ...recording.secrets];
  return { ...(await rehearse(start, recording.outcomes)), start, secrets };
}

/** An input that the workflow no longer has is left behind. */
function keptInputs({ inputs, openInputs }: Workflow, old: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(old).filter(([name]) => openInputs || Object.hasOwn(inputs, name)));
}

function keyOf({ views }: Parts, row: RunRow, workflow: Workflow, name: string): Key {
  if (workflow.steps.some(({ id }) => id === name)) return mainKey(name);
  const step = views.step(row, name);
  if (step) return step.key;
  const labels = [...views.state(row).steps.keys()].map(labelOf);
  throw new BatonError('unknown-step', `That run has no step "${name}".${offer(name, labels)}`);
}

export async function rerunOrder(parts: Parts, runId: string, request: RerunRequest): Promise<Order> {
  const row = parts.history.row(runId);
  if (row.ended_at === null)
    throw new BatonError('run-active', `Run ${row.id} is still ${row.status}. Resume it, or cancel it first.`);
  const path = parts.history.start(row).file;
  const { workflow, file } = await parts.catalog.get(path && existsSync(path) ? path : row.workflow_id, true);
  const { start, finished, secrets } = await recall(parts, row);
  const from = request.from === undefined ? undefined : keyOf(parts, row, workflow, request.from);
  const pinned = checkPins(workflow, request.pinned);
  return {
    workflow,
    file,
    source: request.source,
    inputs: { ...keptInputs(workflow, start.inputs), ...request.inputs },
    presets: { reuse: finished, from, pinned, secrets },
    about: { rerunOf: row.id, pinned: pinned && true },
  };
}

export async function planOf(start: RunStart): Promise<RerunPlan> {
  const state = emptyRun();
  foldRun(state, [{ seq: 1, at: 0, events: (await rehearse(start)).reports }]);
  const inner = new Map<Key, number>();
  for (const { key, detail } of state.steps.values()) {
    const top = /^main\/[^/[~@]+/.exec(key)?.[0];
    if (top && top !== key && detail?.reused) inner.set(top, (inner.get(top) ?? 0) + 1);
  }
  const steps = start.workflow.steps.map(({ id }): RerunPlan['steps'][number] => {
    const { status, detail } = state.steps.get(mainKey(id)) ?? {};
    const fate = detail?.pinned ? 'pinned' : status === 'completed' ? 'reused' : status === 'skipped' ? status : 'runs';
    return { id, fate, reused: inner.get(mainKey(id)) ?? 0 };
  });
  return { workflowId: start.workflow.id, steps };
}

export async function trialOrder(parts: Parts, request: TryRequest): Promise<Order> {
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
  const pins = Object.entries(checkPins(workflow, request.pinned) ?? {}).filter(([label]) => label !== step.id);
  const presets = { pinned: Object.fromEntries(pins), secrets: [] as Json[] } satisfies Presets;
  const lacking = (): string[] => [...before].map(({ id }) => id).filter((id) => !Object.hasOwn(presets.pinned, id));
  let inputs: JsonObject | undefined;
  const rows = request.runId
    ? [history.row(request.runId)]
    : history.list({ workflowId: workflow.id, limit: RUNS_SEARCHED });
  for (const row of rows) {
    if (inputs && lacking().length === 0) break;
    const { start, outputs, secrets } = await recall(parts, row);
    inputs ??= keptInputs(workflow, start.inputs);
    presets.secrets.push(...secrets);
    for (const id of lacking()) if (outputs.has(mainKey(id))) presets.pinned[id] = outputs.get(mainKey(id))!;
  }
  if (lacking().length > 0)
    throw new BatonError(
      'no-outputs',
      `"${step.id}" comes after steps that have no output yet: ${lacking().join(', ')}. Run the workflow, or pin their outputs.`,
    );
  const steps = workflow.steps.filter((other) => other === step || before.has(other));
  return {
    workflow: { ...workflow, steps, onFailure: [], finally: [] },
    file,
    source: request.source,
    inputs: { ...inputs, ...request.inputs },
    presets,
    about: { tried: step.id, pinned: before.size > 0 || pins.length > 0 || undefined },
  };
}
