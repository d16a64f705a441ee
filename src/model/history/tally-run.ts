import { member } from '../json.ts';
import type { Batch, RunEvent } from '../run/events.ts';
import {
  CALLS,
  formatKey,
  parentOf,
  parseKey,
  pathOf,
  stepIdOf,
  stepKeyOf,
  withoutRepeat,
  type Key,
} from '../run/keys.ts';
import { allSteps, type Workflow } from '../workflow/workflow.ts';
import { dayOf } from './days.ts';
import { clipped } from './input-leaves.ts';
import { sumsBy, noFigures, type Figures, type Tally } from './totals.ts';

const UNKNOWN_MODEL = '(not recorded)';

interface OpenStep {
  /** On the run's clock of working time. */
  startedAt: number;
  /** What a script's call is counted as. Its id is a digest, and its label may differ for each file. */
  call?: string;
  /** The first that it used, which its time and its ending count for. */
  model?: string;
  /** It was reused or pinned, so it did no work. */
  isGiven?: boolean;
  holds?: 'steps' | 'failures';
}

/** A run of an earlier Baton does not say which model answered, but its step may name one. */
function writtenModel(workflow: Workflow, key: Key): string {
  const step = allSteps(workflow).find(({ id, type }) => type === 'agent' && id === stepIdOf(key));
  const model = member(step, 'model');
  return typeof model === 'string' && !model.includes('{{') ? model : UNKNOWN_MODEL;
}

/** The same for each try, item, round and call. */
function nameOf(key: Key, steps: Map<Key, OpenStep>): string {
  const segments = parseKey(stepKeyOf(key));
  const named = segments.flatMap((segment, index) => {
    const callAt = (at: number): string | undefined => steps.get(stepKeyOf(formatKey(segments.slice(0, at + 1))))?.call;
    if (segment.id === CALLS && index + 1 < segments.length && callAt(index + 1)) return [];
    return { id: (segments[index - 1]?.id === CALLS && callAt(index)) || withoutRepeat(segment.id) };
  });
  return pathOf(formatKey(named));
}

/**
 * What one run adds to the totals. Money is counted from `spent` events alone, which a replay does not repeat and a
 * reused step does not have. A step that holds others adds only a failure of its own, so no time is counted twice.
 */
export function talliesOf(workflow: Workflow, startedAt: number, batches: readonly Batch[]): Tally[] {
  const tallies: Tally[] = [];
  const steps = new Map<Key, OpenStep>();
  let idleMs = 0;
  // The time in a queue is no work.
  const beganAt = batches[0]?.at ?? startedAt;

  function take(event: RunEvent, at: number): void {
    const add = (figures: Partial<Figures>, step = '', model = ''): void =>
      void tallies.push({ day: dayOf(at), workflowId: workflow.id, step, model, ...noFigures(), ...figures });
    if (event.type === 'status') return void (idleMs += event.idleMs ?? 0);
    const now = at - idleMs;
    const ending = (since: number, status: string): Partial<Figures> => ({
      runs: 1,
      failures: Number(status === 'failed'),
      timeMs: Math.max(0, now - since),
    });
    if (event.type === 'ended') return add(ending(beganAt, event.status));
    if (event.type === 'step') return void steps.set(event.key, { startedAt: now });
    const step = steps.get(stepKeyOf(event.key));
    if (event.type === 'spent') {
      const usage = { tokens: event.tokens, cost: event.cost };
      const model = event.model ?? step?.model ?? writtenModel(workflow, event.key);
      if (step) step.model ??= model;
      add(usage);
      return add(usage, nameOf(event.key, steps), model);
    }
    if (!step) return;
    if (event.type === 'detail' && (event.name === 'reused' || event.name === 'pinned')) step.isGiven = true;
    if (event.type === 'detail' && event.name === 'call')
      step.call = clipped(event.value.phase ?? event.value.type, 60);
    if (event.type !== 'stepEnded') return;
    const failed = event.status === 'failed';
    const parent = steps.get(parentOf(event.key)?.key ?? '');
    if (parent && parent.holds !== 'failures') parent.holds = failed ? 'failures' : 'steps';
    if (step.isGiven || event.status === 'skipped' || (step.holds && !(failed && step.holds === 'steps'))) return;
    add(ending(step.holds ? now : step.startedAt, event.status), nameOf(event.key, steps), step.model);
  }

  for (const { at, events } of batches) for (const event of events) take(event, at);
  return sumsBy(tallies, 'day', 'workflowId', 'step', 'model');
}
