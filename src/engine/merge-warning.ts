import { BatonError } from '../model/errors.ts';
import { asText } from '../model/json.ts';
import { mergeCheckKey } from '../model/run/keys.ts';
import { branchesIn } from '../model/steps/merge.ts';
import type { Step } from '../model/steps/registry.ts';
import { renderFields } from '../model/templates/render.ts';
import { waitsFor } from '../model/workflow/graph.ts';
import { valuesOf, type Attempt, type Frame } from './frame.ts';
import { since } from './revision.ts';

const TIMEOUT_MS = 60_000;

/** Undefined where its fields need what is not known yet, such as the approval's own answer. */
function requestOf(merge: Step, frame: Frame): { branches: string[]; into?: string } | undefined {
  try {
    const { branches, into } = renderFields(merge, valuesOf(frame));
    const names = [...new Set(branchesIn(branches))];
    return names.length > 0 ? { branches: names, into: asText(into ?? '').trim() || undefined } : undefined;
  } catch (error) {
    if (error instanceof BatonError) return undefined;
    throw error;
  }
}

/** The checks of the merges that wait for an approval. Most approvals have none, and then nothing is awaited. */
export function mergeChecks({ step, key, frame }: Pick<Attempt, 'step' | 'key' | 'frame'>): Promise<string>[] {
  const { list, run } = frame;
  if (!list || run.revision < since.approvalsCheckMerges) return [];
  return [...list.steps.values()].flatMap((other, index) => {
    const request = other.type === 'merge' && waitsFor(other, step, list.steps) && requestOf(other, frame);
    if (!request) return [];
    const effect = { type: 'mergeCheck' as const, ...request, place: frame.place, timeoutMs: TIMEOUT_MS };
    // A check that fails holds nothing up: the merge itself will say what is wrong.
    return run.runtime
      .perform(mergeCheckKey(key, index), effect)
      .then((outcome) => (outcome.status === 'done' ? asText(outcome.output.warning ?? '') : ''));
  });
}
