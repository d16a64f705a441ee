import type { StepView } from '../model/run/fold-run.ts';
import { parentOf, sectionKey, stepKey, topListOf, type Key } from '../model/run/keys.ts';
import { sections, stepsIn, type Workflow } from '../model/workflow/workflow.ts';
import { phasesOf, statusOfAll, type Phase } from './phases.ts';

/** What each step at the top of a workflow waits for. */
export type Needs = Record<Key, Key[]>;

export interface Bar {
  /** A phase has a synthetic one, with the key of its first step. */
  step: StepView;
  depth: number;
  /** Milliseconds since the first step started. */
  from: number;
  to: number;
  critical: boolean;
}

export function needsOf(workflow: Workflow): Needs {
  return Object.fromEntries(
    sections.flatMap((section) => {
      const keyOf = (id: string): Key => stepKey(sectionKey(section), id);
      return stepsIn(workflow, section).map(({ id, needs }) => [keyOf(id), needs.map(keyOf)]);
    }),
  );
}

/** From the step that ended last, back through whatever each one waited for longest. */
function criticalPath(top: StepView[], needs: Needs, endOf: (step: StepView) => number): Set<Key> {
  const order = new Map(top.map(({ key }, index) => [key, index]));
  // Steps can end within one millisecond, and then the one that started later is the later.
  const last = (steps: StepView[]): StepView | undefined =>
    steps.toSorted((a, b) => endOf(a) - endOf(b) || order.get(a.key)! - order.get(b.key)!).at(-1);
  const path = new Set<Key>();
  for (let step = last(top); step && !path.has(step.key);) {
    const { key } = step;
    path.add(key);
    const awaited = (needs[key] ?? []).flatMap((need) => top[order.get(need) ?? -1] ?? []);
    // The first steps of a section wait for the whole of the section before it.
    const earlier = (): StepView[] =>
      top.slice(0, order.get(key)).filter((other) => topListOf(other.key) !== topListOf(key));
    step = last(awaited.length > 0 ? awaited : earlier());
  }
  return path;
}

/** A bar for each step that ran, followed by those of its children. `steps` come in the order that they started. */
export function timelineOf(steps: readonly StepView[], needs: Needs, now: number): Bar[] {
  const endOf = (step: StepView): number => step.endedAt ?? Math.max(now, step.startedAt);
  const children = new Map<Key | undefined, StepView[]>();
  for (const step of steps) {
    const parent = parentOf(step.key)?.key;
    if (children.has(parent)) children.get(parent)!.push(step);
    else children.set(parent, [step]);
  }
  const critical = criticalPath(children.get(undefined) ?? [], needs, endOf);
  const start = steps[0]?.startedAt ?? 0;
  const phaseBars = ({ title, steps: own }: Phase, depth: number): Bar[] => {
    if (!title) return barsOf(own, depth);
    const status = statusOfAll(own);
    const ending =
      status === 'partial' ? { status: 'completed' as const, failures: 1 } : { status, failures: undefined };
    const step = { ...own[0]!, id: title, ...ending, detail: undefined };
    const to = own.reduce((most, one) => Math.max(most, endOf(one)), 0) - start;
    return [{ step, depth, from: step.startedAt - start, to, critical: false }, ...barsOf(own, depth + 1)];
  };
  const barsIn = (parent: Key | undefined, depth: number): Bar[] =>
    phasesOf(children.get(parent) ?? []).flatMap((phase) => phaseBars(phase, depth));
  const barsOf = (list: StepView[], depth: number): Bar[] =>
    list
      .filter(({ status }) => status !== 'skipped')
      .flatMap((step) => [
        { step, depth, from: step.startedAt - start, to: endOf(step) - start, critical: critical.has(step.key) },
        ...barsIn(step.key, depth + 1),
      ]);
  return barsIn(undefined, 0);
}
