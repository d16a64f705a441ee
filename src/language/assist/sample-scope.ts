import { asText, isObject, member, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import { referencesOf } from '../../model/templates/references.ts';
import type { Section } from '../../model/workflow/workflow.ts';
import type { PreviewQuery, SampleQuery, SampleScope } from '../../views/samples.ts';
import { allLists } from '../edit/step-lists.ts';
import { levelsAt, stepNamed } from './scope.ts';

const stepsNamedBy = (step: unknown): string[] =>
  referencesOf(step).flatMap(({ root, names: [id] }) => (root === 'steps' && id !== undefined ? id : []));

const depthOf = (path: Path): number => path.filter((name) => name === 'runStep' || name === 'runSteps').length;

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
    containers: around.toReversed().map(({ step }) => ({ id: idOf(step), items: member(step, 'items') })),
    steps: [...wanted].flatMap((id) => {
      const found = stepNamed(levels, id);
      if (!found) return [];
      const type = asText(member(found.step, 'type') ?? '').toLowerCase();
      return { id, type, section: found.path[0] as Section, depth: depthOf(found.path) };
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
  if (root !== 'inputs' && root !== 'run' && (root !== 'steps' || id === undefined)) return undefined;
  return { scope: scopeAt(workflow, stepPath, root === 'steps' ? [id!] : []), names };
}

/** `step` is the one at `stepPath`, and `place` leads from it to the field. */
export function previewQuery(workflow: Json, stepPath: Path, step: JsonObject, place: Path, value: Json): PreviewQuery {
  const ids = stepsNamedBy({ ...step, [place[0]!]: value });
  return { scope: scopeAt(workflow, stepPath, ids), step, place, value };
}
