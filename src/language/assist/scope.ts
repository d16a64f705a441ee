import { isObject, member, valueAt, type Json, type Path } from '../../model/json.ts';
import { bodyOf, holdersOf, idOf, innerSteps } from '../../model/steps/registry.ts';
import { isFilledWithin } from '../../model/templates/references.ts';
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

function isInListOf(step: Path, path: Path): boolean {
  return (step.at(-1) === 'runStep' ? step : step.slice(0, -1)).every((name, depth) => name === path[depth]);
}

/** The path whose names a field sees: its step's or, for a repeat's `until`, the place after the last step of a round. */
export function scopePathOf(workflow: Json, stepPath: Path, place: Path): Path {
  const step = valueAt(workflow, stepPath);
  return isFilledWithin(step, place) ? [...stepPath, 'runSteps', innerSteps(step).length] : stepPath;
}

/** The steps that `previous` names at a path, those of the innermost repeat first. */
export function roundStepsAt(workflow: Json, path: Path): Located[] {
  const holders = holdersOf(path).map((at) => ({ path: at, step: valueAt(workflow, at) }));
  return holders
    .reverse()
    .flatMap((holder) => (bodyOf(holder.step)?.hasPrevious ? stepsInside(holder).filter(isNamed) : []));
}

/** Innermost first. `path` leads to a step or to anything in one. */
export function levelsAt(workflow: Json, path: Path): Level[] {
  const lists = topLists(workflow).slice(0, (sections as readonly unknown[]).indexOf(path[0]) + 1);
  const levels: Level[] = lists.map((steps) => ({ steps })).reverse();
  for (let level = levels[0]; level; level = levels[0]) {
    level.current = level.steps.find((located) => located.path.every((name, depth) => name === path[depth]));
    const { current } = level;
    const steps = current && stepsInside(current).filter((inner) => isInListOf(inner.path, path));
    if (!steps?.[0]) break;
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
