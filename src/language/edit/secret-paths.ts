import { asText, member, type Json, type JsonObject } from '../../model/json.ts';
import { inferredPath, namesInPass, namesInStep } from '../../model/secrets/inner-paths.ts';
import { namesInPath } from '../../model/secrets/paths.ts';
import { readableOutputs, recordOf } from '../../model/steps/registry.ts';
import { spellInTemplate } from './chains.ts';
import { ancestry, innerOf, isLone, scopesOf, type Scoped } from './scopes.ts';

export const secretPathsOf = (step: Json): string[] => [member(step, 'secretOutputs') ?? []].flat().map(asText);

function spelt(names: string[]): string {
  const [first = '*', ...rest] = names;
  return first + rest.map((name) => (name === '*' ? '.*' : spellInTemplate(name))).join('');
}

function setPaths(step: JsonObject, paths: string[]): void {
  if (paths.join('\n') === secretPathsOf(step).join('\n')) return;
  if (paths.length === 0) delete step.secretOutputs;
  else step.secretOutputs = [...new Set(paths)];
}

/** What a path in a container's outputs names in one pass through its steps. */
function namesInBody({ vias }: Scoped, names: string[]): string[] | undefined {
  const via = vias.find(([output]) => [output, '*', undefined].includes(names[0]));
  return via && (via.length > 1 ? namesInPass(names, via[0]!) : names.slice(1));
}

/** What a path in the outputs of `holder` names in those of `target`, which is that step or one inside it. */
function namesWithin(holder: Scoped, names: string[], target: Scoped): string[] | undefined {
  if (target === holder) return names;
  const outer = namesWithin(holder, names, target.container!);
  // A branch's `result` is that of its case's last step.
  if (outer?.[0] === 'result' && [...target.visible[0]!.values()].at(-1) === target)
    return 'result' in (recordOf(target.step)?.outputs ?? {}) ? outer : outer.slice(1);
  const pass = outer && namesInBody(target.container!, outer);
  return pass && (isLone(target) ? pass : namesInStep(pass, target.id));
}

/**
 * Rewrites each path of `secretOutputs` that leads to a step, its own too. `change` gets the path's names, and how many
 * of them are the way to the step.
 */
export function rewriteSecretPaths(target: Scoped, change: (names: string[], count: number) => string[]): void {
  for (const holder of ancestry(target)) {
    const rewritten = secretPathsOf(holder.step).map((path) => {
      const names = namesInPath(path);
      const rest = namesWithin(holder, names, target);
      const changed = rest ? change(names, names.length - rest.length) : names;
      if (spelt(changed) === spelt(names)) return path;
      return path.startsWith('[') ? inferredPath(changed) : spelt(changed);
    });
    setPaths(holder.step, rewritten);
  }
}

/** Whether a path can match in a step's outputs without the steps that are `gone`. */
function canMatch(scoped: Scoped, names: string[], gone: Set<Json>): boolean {
  const [first = '*'] = names;
  const pass = namesInBody(scoped, names);
  if (!pass?.length) return first === '*' || Object.hasOwn(readableOutputs(recordOf(scoped.step)), first);
  return innerOf(scoped).some((inner) => {
    const rest = gone.has(inner.step) ? undefined : namesWithin(scoped, names, inner);
    return !!rest && canMatch(inner, rest, gone);
  });
}

/** Gives `step` as its own `secretOutputs` what those of the containers around `original` name in that. */
export function inheritSecrets(step: JsonObject, original: Scoped): void {
  const inherited = ancestry(original)
    .slice(0, -1)
    .flatMap((holder) =>
      secretPathsOf(holder.step).flatMap((path) => {
        const names = namesInPath(path);
        const rest = namesWithin(holder, names, original);
        if (!rest || !canMatch(original, rest, new Set())) return [];
        // A path into every step had to match in only one of them.
        const mayLack = rest.length > 1 && !isLone(original) && names.at(-1 - rest.length) === '*';
        return mayLack ? inferredPath(rest) : spelt(rest);
      }),
    );
  setPaths(step, [...secretPathsOf(step), ...inherited]);
}

/** For steps that are about to leave their list: each takes its secrets along, and no path is left leading nowhere. */
export function takeSecretsAlong(document: Json, steps: Json[]): void {
  const scopes = scopesOf(document);
  const leaving = steps.flatMap((step) => scopes.get(step) ?? []);
  const gone = new Set(steps);
  for (const one of leaving) inheritSecrets(one.step, one);
  for (const holder of new Set(leaving.flatMap((one) => ancestry(one).slice(0, -1)))) {
    const stays = (names: string[]): boolean => canMatch(holder, names, gone) || !canMatch(holder, names, new Set());
    setPaths(
      holder.step,
      secretPathsOf(holder.step).filter((path) => stays(namesInPath(path))),
    );
  }
}
