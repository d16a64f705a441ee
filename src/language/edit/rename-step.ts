import { asText, mapLeaves, member, valueAt, type Json, type Path } from '../../model/json.ts';
import { continuedStep } from '../../model/steps/agent.ts';
import { fieldsOf, idOf, recordOf } from '../../model/steps/registry.ts';
import { templateSites } from '../../model/templates/references.ts';
import { renamePosition } from './layout.ts';
import { refusal } from './refusal.ts';
import { renameInScript, renameInTemplate, type Renaming } from './rename-references.ts';
import { checkNewId, indexOfStep, stepsAt, stepsInside, topLists, type Located } from './step-lists.ts';
import type { Draft } from './text/draft.ts';
import { sameJson } from './text/same-json.ts';

export function renameStep(draft: Draft, list: Path, id: string, to: string): void {
  const index = indexOfStep(stepsAt(draft.value, list), id);
  if (id === to) return;
  checkNewId(draft.value, to);

  for (const located of readersOf(draft.value, list, id)) {
    const after = member(located.step, 'after');
    if (after !== undefined) {
      const value = mapLeaves(after, (name) => (asText(name) === id ? to : name));
      draft.apply({ op: 'set', path: [...located.path, 'after'], value });
    }
    renameInStep(draft, located, { path: [id], to });
  }
  // From outside, a step of an iterator is read as `steps.<iterator>.results[n].<id>`.
  let path: Renaming['path'] = [id];
  for (let inner = list; inner.at(-1) === 'runSteps'; inner = inner.slice(0, -2)) {
    const containerId = idOf(valueAt(draft.value, inner.slice(0, -1)));
    path = [containerId, 'results', undefined, ...path];
    for (const located of readersOf(draft.value, inner.slice(0, -2), containerId))
      renameInStep(draft, located, { path, to });
  }
  draft.apply({ op: 'set', path: [...list, index, 'id'], value: to });
  renamePosition(draft, id, to);
}

/**
 * The steps in whose scope `id` means the step in `list`: its siblings, their inner steps and later sections, unless it
 * is shadowed.
 */
export function readersOf(document: Json, list: Path, id: string): Located[] {
  const visit = (steps: Located[], outerIsMeant: boolean): Located[] => {
    const isMeant = meant(steps, outerIsMeant);
    return steps.flatMap((located) => [...(isMeant ? [located] : []), ...visit(stepsInside(located), isMeant)]);
  };
  const meant = (steps: Located[], outerIsMeant: boolean): boolean => {
    const nearest = steps.find(({ step }) => idOf(step) === id);
    return nearest ? sameJson(nearest.path.slice(0, -1), list) : outerIsMeant;
  };
  let earlierIsMeant = false;
  return topLists(document).flatMap((steps) => visit(steps, (earlierIsMeant = meant(steps, earlierIsMeant))));
}

/** A step's JavaScript, by field. */
export function scriptsOf(step: unknown): [name: string, script: string][] {
  const record = recordOf(step);
  return Object.entries(record ? fieldsOf(record) : {}).flatMap(([name, field]): [string, string][] => {
    const script = member(step, name);
    return field.editor === 'javascript' && typeof script === 'string' ? [[name, script]] : [];
  });
}

export function renameInStep(draft: Draft, { path, step }: Located, renaming: Renaming): void {
  const { root = 'steps', path: names, to } = renaming;
  if (root === 'steps' && names.length === 1 && continuedStep(step) === names[0])
    draft.apply({ op: 'set', path: [...path, 'session'], value: to });
  const mayName = (text: string): boolean => text.includes(names.at(-1) ?? '');
  for (const site of templateSites(step)) {
    if (!mayName(site.text)) continue;
    draft.apply({ op: 'set', path: [...path, ...site.path], value: renameInTemplate(site.text, renaming) });
  }
  for (const [name, script] of scriptsOf(step)) {
    if (!mayName(script)) continue;
    const value = renameInScript(script, renaming);
    if (value === undefined) {
      throw refusal(
        `The script of "${idOf(step)}" has a syntax error, so it cannot follow the new name. Mend it first.`,
      );
    }
    draft.apply({ op: 'set', path: [...path, name], value });
  }
}
