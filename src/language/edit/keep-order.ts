import { dependenciesOf, type Dependency } from '../../model/workflow/graph.ts';
import { setWaits, waitsOf } from './dependencies.ts';
import type { Reading } from './reads.ts';
import { inOneList, type Scoped, type Scopes } from './scopes.ts';
import { stepsAt } from './step-lists.ts';
import type { Draft } from './text/draft.ts';

type Dependencies = Map<string, Dependency[]>;

/** Whether `id` waits for `other`, however indirectly. */
export function runsAfter(dependencies: Dependencies, id: string, other: string): boolean {
  const reached = new Set([id]);
  for (const name of reached)
    for (const next of dependencies.get(name) ?? []) {
      if (next.id === other) return true;
      reached.add(next.id);
    }
  return false;
}

/** Has `then` wait for `first`, through the containers around them, unless it does already. */
export type Order = (first: Scoped, then: Scoped, need: 'always' | 'if-possible') => void;

/** For use once all steps are in their places and all paths have followed. */
export function orderIn(draft: Draft): Order {
  const known = new Map<unknown, Dependencies>();
  return (one, other, need) => {
    const [first, then] = inOneList(one, other) ?? [];
    if (!first || !then) return;
    const [list, index] = [then.path.slice(0, -1), Number(then.path.at(-1))];
    const steps = stepsAt(draft.value, list);
    const dependencies = known.get(steps) ?? dependenciesOf(steps);
    known.set(steps, dependencies);
    if (runsAfter(dependencies, then.id, first.id)) return;
    if (need === 'if-possible' && runsAfter(dependencies, first.id, then.id)) return;
    setWaits(draft, list, index, [...waitsOf(steps, index), first.id]);
    dependencies.get(then.id)!.push({ id: first.id, kind: 'after' });
  };
}

/** A template makes its step wait for what it reads, but a script sees only the steps that are waited for anyway. */
export function orderScripts({ reads }: Reading, now: Scopes, order: Order): void {
  for (const { site, reader, target, stray, repeat } of reads) {
    const [first, then] = [now.get(target.step), now.get(reader.step)];
    if (site.kind !== 'script' || repeat || !first || !then) continue;
    const [old, fresh] = [inOneList(target, reader), inOneList(first, then)];
    if (stray || fresh?.some(({ step }, at) => step !== old?.[at]!.step)) order(first, then, 'always');
  }
}
