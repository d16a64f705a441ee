import { isObject, member, valueAt, type Json, type Path } from '../../model/json.ts';
import { idOf, innerLists, innerSteps } from '../../model/steps/registry.ts';
import { sections } from '../../model/workflow/workflow.ts';
import { refusal } from './refusal.ts';

/** `wanted`, or else the first of `wanted-2`, `wanted-3` and so on that is not taken. */
export function freeId(wanted: string, taken: ReadonlySet<string>): string {
  return idMaker(taken)(wanted);
}

/** A function that gives free ids as `freeId` does, each once. It never looks at a number twice. */
export function idMaker(taken: ReadonlySet<string>): (wanted: string) => string {
  const used = new Set(taken);
  const counts = new Map<string, number>();
  return (wanted) => {
    const stem = wanted.replace(/-\d+$/, '');
    let id = wanted;
    for (let count = counts.get(stem) ?? 2; used.has(id); counts.set(stem, count)) id = `${stem}-${count++}`;
    used.add(id);
    return id;
  };
}

/** A step with its path from the top of the document. */
export type Located = { path: Path; step: unknown };

/** The steps of a list, which may not be in the file yet. */
export function stepsAt(document: Json, list: Path): Json[] {
  const steps = valueAt(document, list) ?? [];
  if (!Array.isArray(steps)) throw refusal(`"${list.join('.')}" is not a list of steps. Correct it in the text first.`);
  return steps;
}

export function indexesOfSteps(steps: Json[], ids: string[]): number[] {
  const places = new Map<string, number | undefined>();
  steps.map(idOf).forEach((id, index) => places.set(id, places.has(id) ? undefined : index));
  return ids.map((id) => {
    if (!places.has(id))
      throw refusal(`There is no step "${id}" in this list. Only steps of one list can wait for each other.`);
    const index = places.get(id);
    if (index === undefined) throw refusal(`Several steps go by the id "${id}". Give each its own in the text first.`);
    return index;
  });
}

export function indexOfStep(steps: Json[], id: string): number {
  return indexesOfSteps(steps, [id])[0]!;
}

export function stepsInside({ path, step }: Located): Located[] {
  return innerSteps(step).map((inner) => ({ path: [...path, ...inner.path], step: inner.step }));
}

function listsInside({ path, step }: Located): Located[][] {
  return innerLists(step).map(({ steps }) => steps.map((held) => ({ ...held, path: [...path, ...held.path] })));
}

/** The steps of each section. */
export function topLists(document: Json): Located[][] {
  return sections.map((section) => {
    const steps = member(document, section);
    return Array.isArray(steps) ? steps.map((step, index) => ({ path: [section, index], step })) : [];
  });
}

/** Every list of steps, at any depth. */
export function allLists(document: Json): Located[][] {
  const withInner = (list: Located[]): Located[][] =>
    list.length === 0 ? [] : [list, ...list.flatMap(listsInside).flatMap(withInner)];
  return topLists(document).flatMap(withInner);
}

export function allIds(document: Json): Set<string> {
  return new Set(allLists(document).flatMap((list) => list.flatMap(({ step }) => (isObject(step) ? idOf(step) : []))));
}

export const isId = (id: Json | undefined): id is string =>
  typeof id === 'string' && /^[\p{L}\p{N}_][\p{L}\p{N}_-]*$/u.test(id);

/** An id must be unique in the whole file, since `layout` and the templates of inner steps refer to steps by id alone. */
export function checkNewId(document: Json, id: Json | undefined): void {
  if (!isId(id)) {
    throw refusal('A step needs an id made of letters, digits, "_" and "-", such as "run-tests".');
  }
  if (allIds(document).has(id)) throw refusal(`There is already a step "${id}". Pick another id.`);
}
