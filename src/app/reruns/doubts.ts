import type { Change, Doubts } from '../../model/run/doubts.ts';
import type { RunState } from '../../model/run/fold-run.ts';
import {
  CALLS,
  isInCleanUp,
  isOfWorktree,
  isWithin,
  labelOf,
  parentOf,
  sectionKey,
  stepIdOf,
  withoutTries,
  withParents,
  type Key,
} from '../../model/run/keys.ts';
import { upstreamOf } from '../../model/workflow/graph.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import type { StoredRun } from './bases.ts';
import type { Judgement } from './judge.ts';
import { mayWrite } from './timeline.ts';

/** The steps of `onFailure` and `finally` that may have taken something away, by the main list that they cleaned up after. */
function teardownsIn({ effects, spans }: StoredRun): Map<Key, Change[]> {
  const found = new Map<Key, Change[]>();
  for (const [key, effect] of effects) {
    if (!spans.has(key) || !(mayWrite(effect) || (effect.type === 'http' && effect.method === 'DELETE'))) continue;
    for (const kind of ['onFailure', 'finally'] as const) {
      const step = withParents(withoutTries(key)).find((each) => each.split('/').at(-2) === sectionKey(kind));
      if (!step) continue;
      const list = [...step.split('/').slice(0, -2), sectionKey('steps')].join('/');
      found.set(list, [...(found.get(list) ?? []), { kind, name: stepIdOf(step) }]);
    }
  }
  return found;
}

/** What has changed under each step that a plan reuses. */
export function doubtsInPlan(run: StoredRun, judgement: Judgement, { steps }: RunState): Map<Key, Change[]> {
  const running = [...steps.values()].filter(
    ({ key, status, detail }) =>
      status !== 'skipped' && !detail?.reused && !detail?.pinned && !isInCleanUp(key) && !isOfWorktree(key),
  );
  // What was torn down matters only to a step that is to run beside it.
  const teardowns = [...teardownsIn(run)].filter(([list]) => running.some(({ key }) => isWithin(key, list)));
  const entered = new Set([...steps.keys()].flatMap((key) => parentOf(key)?.key ?? []));
  // A plan follows a script only as far as old answers lead, and the rerun may reuse its calls beyond that.
  const mayBeReused = (key: Key): boolean => {
    const [step, parent] = [steps.get(key), parentOf(key)?.key];
    if (step) return Boolean(step.detail?.reused);
    if (parent === undefined || !steps.has(parent)) return false;
    return key.split('/').at(-2) === CALLS && entered.has(parent) && !steps.get(parent)?.detail?.reused;
  };
  const doubts = new Map<Key, Change[]>();
  for (const [key, { acts }] of judgement.bases) {
    if (!judgement.reuse[key] || !mayBeReused(key)) continue;
    const torn = acts ? teardowns.flatMap(([list, changes]) => (isWithin(key, list) ? changes : [])) : [];
    const changes = judgement.doubts.get(key) ?? [];
    if (changes.length + torn.length > 0) doubts.set(key, torn.length > 0 ? [...changes, ...torn] : changes);
  }
  return doubts;
}

export function describeDoubts(doubts: Map<Key, Change[]>, { steps }: Workflow, from: Key | undefined): Doubts {
  const changes = new Map<string, Change>();
  for (const list of new Set(doubts.values()))
    for (const { kind, name } of list) changes.set(`${kind} ${name}`, { kind, name });
  const byId = new Map(steps.map((step) => [step.id, step]));
  const tops = new Set([...doubts.keys(), from ?? []].flat().map((key) => stepIdOf(withParents(key).at(-1)!)));
  const [first, ...later] = steps.filter(({ id }) => tops.has(id));
  // A call's key is a digest, so its script stands for it.
  const labels = new Set([...doubts.keys()].map((key) => labelOf(key.split(`/${CALLS}/`)[0]!)));
  const leadsAll = first && later.every((step) => [...upstreamOf(step, byId)].includes(first));
  return { steps: [...labels], changes: [...changes.values()], from: leadsAll ? first.id : undefined };
}
