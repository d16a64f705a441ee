import { asText, member } from '../json.ts';
import { continuedStep } from '../steps/agent.ts';
import { idOf, innerLists, type Step } from '../steps/registry.ts';
import { isFilledWithin, referencesOf } from '../templates/references.ts';

/** Why a step waits for another: `after` names it, it stands above with no `after`, or only a template names it. */
export interface Dependency {
  id: string;
  kind: 'after' | 'order' | 'template';
}

/** The steps that a step's templates or its `session` name, and those outside it that its inner steps name. */
export function stepsNamedBy(step: unknown): string[] {
  const [own, within]: [string[], string[]] = [[], []];
  for (const { root, names, site } of referencesOf(step))
    if (root === 'steps') (isFilledWithin(step, site.path) ? within : own).push(...names.slice(0, 1));
  const continued = continuedStep(step);
  if (continued !== undefined && continued !== idOf(step)) own.push(continued);
  const outside = innerLists(step).flatMap(({ steps }) => {
    const inner = steps.map((entry) => entry.step);
    const innerIds = new Set(inner.map(idOf));
    return [...within, ...inner.flatMap(stepsNamedBy)].filter((id) => !innerIds.has(id));
  });
  return [...own, ...outside];
}

/** A step's `after` as a list, or undefined where it has none. */
export function afterOf(step: unknown): string[] | undefined {
  const after = member(step, 'after') ?? undefined;
  return after === undefined ? undefined : (Array.isArray(after) ? after : [after]).map(asText);
}

/** What each step of one list waits for in that list. The steps may be half written; unknown names are left out. */
export function dependenciesOf(steps: readonly unknown[]): Map<string, Dependency[]> {
  const ids = steps.map(idOf);
  const known = new Set(ids);
  return new Map(
    steps.map((step, index) => {
      const kinds = new Map<string, Dependency['kind']>();
      const after = afterOf(step);
      if (!after && index > 0) kinds.set(ids[index - 1]!, 'order');
      for (const id of after ?? []) kinds.set(id, 'after');
      for (const id of stepsNamedBy(step)) if (!kinds.has(id)) kinds.set(id, 'template');
      return [ids[index]!, [...kinds].filter(([id]) => known.has(id)).map(([id, kind]) => ({ id, kind }))];
    }),
  );
}

/** A cycle as the steps along it, each waiting for the next, with the first one again at the end. */
export function findCycle(dependencies: ReadonlyMap<string, readonly { id: string }[]>): string[] | undefined {
  const state = new Map<string, 'open' | 'done'>();
  for (const first of dependencies.keys()) {
    // A stack of our own, since a chain of steps can be deeper than the call stack.
    const trail = state.has(first) ? [] : [{ id: first, next: 0 }];
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      state.set(top.id, 'open');
      const id = dependencies.get(top.id)?.[top.next++]?.id;
      if (id === undefined) state.set(trail.pop()!.id, 'done');
      else if (!state.has(id)) trail.push({ id, next: 0 });
      else if (state.get(id) === 'open') {
        const ids = trail.map((entry) => entry.id);
        return [...ids.slice(ids.indexOf(id)), id];
      }
    }
  }
  return undefined;
}

/** The steps of one list, by id. */
type Steps = Pick<ReadonlyMap<string, Step>, 'get'>;

/** For each step, the steps that are known to wait for it. It keeps a chain whose steps all read the first one linear. */
const knownWaiters = new WeakMap<Step, WeakSet<Step>>();

/** The steps of a list that `step` waits for, nearest first. */
export function* upstreamOf(step: Step, steps: Steps): Generator<Step> {
  const ids = new Set(step.needs);
  for (const id of ids) {
    const found = steps.get(id)!;
    yield found;
    for (const need of found.needs) ids.add(need);
  }
}

export function waitsFor(step: Step, target: Step, steps: Steps): boolean {
  const waiters = knownWaiters.get(target) ?? new WeakSet([target]);
  knownWaiters.set(target, waiters);
  for (const found of upstreamOf(step, steps)) if (waiters.has(found)) return Boolean(waiters.add(step));
  return false;
}
