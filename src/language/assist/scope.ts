import { isObject, member, type Json, type Path } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import { dependenciesOf } from '../../model/workflow/graph.ts';
import { sections } from '../../model/workflow/workflow.ts';
import { stepsInside, topLists, type Located } from '../edit/step-lists.ts';

/**
 * A list of steps that is in scope at a path. `current` is its step that contains the path. Without one, the list has
 * already run.
 */
export interface Level {
  steps: Located[];
  current?: Located;
}

/** Innermost first. `path` leads to a step or to anything in one. */
export function levelsAt(workflow: Json, path: Path): Level[] {
  const lists = topLists(workflow).slice(0, (sections as readonly unknown[]).indexOf(path[0]) + 1);
  const levels: Level[] = lists.map((steps) => ({ steps })).reverse();
  for (let level = levels[0]; level; level = levels[0]) {
    level.current = level.steps.find((located) => located.path.every((name, depth) => name === path[depth]));
    const steps = level.current && stepsInside(level.current);
    if (!steps?.[0] || steps[0].path[level.current!.path.length] !== path[level.current!.path.length]) break;
    levels.unshift({ steps });
  }
  return levels;
}

/** Whether a step has an id. Only an iterator's `runStep` has one implicitly. */
export function isNamed({ step, path }: Located): boolean {
  return isObject(step) && (path.at(-1) === 'runStep' || (member(step, 'id') ?? '') !== '');
}

export function stepNamed(levels: Level[], id: string): Located | undefined {
  return levels.flatMap(({ steps }) => steps).find((located) => isNamed(located) && idOf(located.step) === id);
}

/** The steps of a list that its `current` step could depend on without a cycle. */
export function awaitable({ steps, current }: Level): Located[] {
  const waiters = new Map<string, string[]>(steps.map(({ step }) => [idOf(step), []]));
  for (const [id, needs] of dependenciesOf(steps.map(({ step }) => step)))
    for (const need of needs) waiters.get(need.id)!.push(id);
  const dependents = new Set(current ? [idOf(current.step)] : []);
  for (const id of dependents) for (const waiter of waiters.get(id)!) dependents.add(waiter);
  return steps.filter((located) => isNamed(located) && !dependents.has(idOf(located.step)));
}
