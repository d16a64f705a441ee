import { BatonError } from '../../model/errors.ts';
import { isObject, member, type Json } from '../../model/json.ts';
import { idOf } from '../../model/steps/registry.ts';
import { dependenciesOf } from '../../model/workflow/graph.ts';
import type { Note } from './follow.ts';
import type { Intent } from './intent.ts';
import { runsAfter } from './keep-order.ts';
import { refusal } from './refusal.ts';
import { allLists } from './step-lists.ts';
import type { Draft } from './text/draft.ts';

const mainSteps = (document: Json): Json[] => [member(document, 'steps') ?? []].flat().filter(isObject);

/** A step that is added to follow the last one is meant to give the result, and that needs no word. */
function resultNote(old: Json | undefined, steps: Json[], { kind }: Intent): Note {
  const last = steps.at(-1);
  if (!old || !last || old === last) return undefined;
  const isAdded = kind === 'addStep' || kind === 'pasteSteps';
  if (!isAdded && kind !== 'duplicateSteps' && kind !== 'transferSteps') return undefined;
  if (isAdded && runsAfter(dependenciesOf(steps), idOf(last), idOf(old))) return undefined;
  return `The run's result now comes from "${idOf(last)}", which is the last step, and no longer from "${idOf(old)}".`;
}

/**
 * Carries out an intent, and adds to its note what changed that was not asked for: an id, or the step that gives the
 * result. A refusal names steps by the ids that they have in the file.
 */
export function noting<Outcome extends { note?: Note }>(draft: Draft, intent: Intent, apply: () => Outcome): Outcome {
  const mayRename = intent.kind === 'transferSteps' || intent.kind === 'unwrapStep';
  const ids = (mayRename ? allLists(draft.value).flat() : []).map(({ step }) => ({ step, id: idOf(step) }));
  const renamed = (): Map<string, string> =>
    new Map(ids.flatMap(({ step, id }) => (idOf(step) === id ? [] : [[idOf(step), id] as const])));
  const last = mainSteps(draft.value).at(-1);
  try {
    const outcome = apply();
    const renames = [...renamed()].map(([id, old]) => `"${old}" is now "${id}", since another step has that id.`);
    const notes = [...renames, outcome.note, resultNote(last, mainSteps(draft.value), intent)];
    return { ...outcome, note: notes.filter(Boolean).join(' ') || undefined };
  } catch (error) {
    const old = renamed();
    if (!(error instanceof BatonError) || old.size === 0) throw error;
    throw refusal(error.message.replace(/[\p{L}\p{N}_-]+/gu, (word) => old.get(word) ?? word));
  }
}
