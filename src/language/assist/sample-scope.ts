import { asText, isObject, member, valueAt, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { bodyOf, holdersOf, idOf, innerSteps } from '../../model/steps/registry.ts';
import { referencesOf } from '../../model/templates/references.ts';
import type { Section } from '../../model/workflow/workflow.ts';
import type { PreviewQuery, SampleQuery, SampleScope } from '../../views/samples.ts';
import { allLists } from '../edit/step-lists.ts';
import { levelsAt, scopePathOf, stepNamed } from './scope.ts';

const stepsNamedBy = (step: unknown): string[] =>
  referencesOf(step).flatMap(({ root, names: [id] }) => (root === 'steps' && id !== undefined ? id : []));

const typeOf = (step: unknown): string => asText(member(step, 'type') ?? '').toLowerCase();

function containersAt(workflow: Json, path: Path): SampleScope['containers'] {
  return holdersOf(path).map((at) => {
    const step = valueAt(workflow, at);
    const id = idOf(step);
    if (path[at.length] === 'cases') return { id, caseId: idOf(valueAt(workflow, path.slice(0, at.length + 2))) };
    if (!bodyOf(step)?.hasPrevious) return { id, items: member(step, 'items') };
    return { id, round: innerSteps(step).map((held) => ({ id: idOf(held.step), type: typeOf(held.step) })) };
  });
}

function scopeAt(workflow: Json, path: Path, ids: string[]): SampleScope {
  const levels = levelsAt(workflow, path);
  const around = levels.slice(1).flatMap(({ current }) => current ?? []);
  const wanted = new Set([...ids, ...around.flatMap(({ step }) => stepsNamedBy(step))]);
  const inputs = member(workflow, 'inputs');
  const defaults = Object.entries(isObject(inputs) ? inputs : {}).flatMap(([name, input]): [string, Json][] => {
    const value = member(input, 'default');
    return value === undefined ? [] : [[name, value]];
  });
  return {
    section: path[0] as Section,
    containers: containersAt(workflow, path),
    steps: [...wanted].flatMap((id) => {
      const found = stepNamed(levels, id);
      if (!found) return [];
      return { id, type: typeOf(found.step), section: found.path[0] as Section, depth: holdersOf(found.path).length };
    }),
    defaults: Object.fromEntries(defaults),
    secrets: [member(workflow, 'secrets') ?? []].flat().map(asText),
    secretOutputs: allLists(workflow)
      .flat()
      .flatMap(({ step }) => {
        const paths = member(step, 'secretOutputs');
        return paths ? { id: idOf(step), paths: [paths].flat().map(asText) } : [];
      }),
  };
}

/** Undefined where the members of `names` have no samples: the roots, the ids of steps, and the environment. */
export function sampleQuery(workflow: Json, stepPath: Path, names: string[]): SampleQuery | undefined {
  const [root, id] = names;
  if (root !== 'inputs' && root !== 'run' && root !== 'previous' && (root !== 'steps' || id === undefined))
    return undefined;
  return { scope: scopeAt(workflow, stepPath, root === 'steps' ? [id!] : []), names };
}

/** `step` is the one at `stepPath`, and `place` leads from it to the field. */
export function previewQuery(workflow: Json, stepPath: Path, step: JsonObject, place: Path, value: Json): PreviewQuery {
  const ids = stepsNamedBy({ ...step, [place[0]!]: value });
  return { scope: scopeAt(workflow, scopePathOf(workflow, stepPath, place), ids), step, place, value };
}
