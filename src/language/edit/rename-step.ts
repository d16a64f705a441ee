import { asText, mapLeaves, type Json, type Path } from '../../model/json.ts';
import { follow } from './follow.ts';
import { renamePosition } from './layout.ts';
import { readingOf } from './reads.ts';
import { isLone, scopesOf, type Scopes } from './scopes.ts';
import { rewriteSecretPaths } from './secret-paths.ts';
import { checkNewId, indexOfStep, stepsAt } from './step-lists.ts';
import type { Draft } from './text/draft.ts';

export function renameStep(draft: Draft, list: Path, id: string, to: string): void {
  const steps = stepsAt(draft.value, list);
  const step = steps[indexOfStep(steps, id)]!;
  if (id === to) return;
  checkNewId(draft.value, to);
  renameSteps(draft.value, scopesOf(draft.value), new Map([[step, to]]));
  renamePosition(draft, id, to);
}

/** Gives steps of a document new ids, in one pass however many there are. All that names them follows. */
export function renameSteps(document: Json, scopes: Scopes, ids: Map<Json, string>): void {
  if (ids.size === 0) return;
  const before = readingOf(scopes);
  // Inner steps go first, while the way to them still has the old ids.
  for (const one of [...scopes.values()].filter((each) => ids.has(each.step) && !isLone(each)).reverse())
    rewriteSecretPaths(one, (names, count) =>
      names[count - 1] === one.id ? names.with(count - 1, ids.get(one.step)!) : names,
    );
  for (const { step, visible } of scopes.values()) {
    const renamed = (name: Json): string | undefined => ids.get(visible[0]!.get(asText(name))?.step ?? null);
    if ([step.after ?? []].flat().some(renamed)) step.after = mapLeaves(step.after!, (name) => renamed(name) ?? name);
    if (ids.has(step)) step.id = ids.get(step)!;
  }
  follow(before, scopesOf(document));
}
