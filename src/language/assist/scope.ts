import { isObject, member, type Json, type Path } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import { dependenciesOf } from '../../model/workflow/graph.ts';
import { sections } from '../../model/workflow/workflow.ts';
import { stepsInside, topLists, type Located } from '../edit/step-lists.ts';

/** A list whose steps can be named from a place, and the step of it that holds the place. With none, the list has ended. */
export interface Level {
  steps: Located[];
  holder?: Located;
}

/** Innermost first. `path` leads to a step or to anything in one. */
export function levelsAt(workflow: Json, path: Path): Level[] {
  const lists = topLists(workflow).slice(0, (sections as readonly unknown[]).indexOf(path[0]) + 1);
  const levels: Level[] = lists.map((steps) => ({ steps })).reverse();
  for (let level = levels[0]; level; level = levels[0]) {
    level.holder = level.steps.find((located) => located.path.every((name, depth) => name === path[depth]));
    const steps = level.holder && stepsInside(level.holder);
    if (!steps?.[0] || steps[0].path[level.holder!.path.length] !== path[level.holder!.path.length]) break;
    levels.unshift({ steps });
  }
  return levels;
}

/** Whether a step has an id to be named by. Only an iterator's `runStep` has one without giving it. */
export function isNamed({ step, path }: Located): boolean {
  return isObject(step) && (path.at(-1) === 'runStep' || (member(step, 'id') ?? '') !== '');
}

export function stepNamed(levels: Level[], id: string): Located | undefined {
  return levels.flatMap(({ steps }) => steps).find((located) => isNamed(located) && idOf(located.step) === id);
}

/** The steps of a list that its holder could wait for without a cycle. */
export function awaitable({ steps, holder }: Level): Located[] {
  const waiters = new Map<string, string[]>(steps.map(({ step }) => [idOf(step), []]));
  for (const [id, needs] of dependenciesOf(steps.map(({ step }) => step)))
    for (const need of needs) waiters.get(need.id)!.push(id);
  const barred = new Set(holder ? [idOf(holder.step)] : []);
  for (const id of barred) for (const waiter of waiters.get(id)!) barred.add(waiter);
  return steps.filter((located) => isNamed(located) && !barred.has(idOf(located.step)));
}
