import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { Checkpoint } from '../../effects/checkpoints/log.ts';
import { netChanges, treesOf } from '../../git/checkpoints/trees.ts';
import type { Change } from '../../git/checkpoints/versions.ts';
import { diffStat } from '../../git/diff.ts';
import type { SnapshotStore } from '../../git/snapshots.ts';
import { BatonError, offer } from '../../model/errors.ts';
import type { ChangeCount, StepChanges, StepChangesOptions } from '../../model/run/checkpoints.ts';
import {
  formatKey,
  isWithin,
  itemKey,
  labelOf,
  namedTry,
  parseKey,
  roundKey,
  tryKey,
  withoutTries,
  type Key,
} from '../../model/run/keys.ts';
import { compare } from '../runs/changes.ts';
import { checkpointsOf, earlierRun, lostNote, requireCheckpoints, storeOf, type RecordedRun } from './recorded-run.ts';

/** A step, or one try, item or round of it. */
interface Part {
  step: Key;
  name: string;
  /** The try that was named, or else the last. */
  attempt: number;
  has: (key: Key) => boolean;
}

const counts = new LRUCache<string, ChangeCount>({ max: 5000 });

/** A first try has the key of its step, which the later tries' keys start with. */
const inTry = (step: Key, attempt: number) => (key: Key) =>
  isWithin(key, tryKey(step, attempt)) && (attempt > 1 || !key.startsWith(tryKey(step, 2).slice(0, -1)));

function partNamed({ views, row }: RecordedRun, name: string): Part {
  const { steps } = views.state(row);
  const segments = parseKey(name);
  const { id, try: attempt, item, round } = segments.pop()!;
  const whole = views.step(row, name);
  const step = (attempt ?? item ?? round) === undefined ? whole : views.step(row, formatKey([...segments, { id }]));
  const keys = [...steps.values()].flatMap(({ key, tries }) => [key, ...tries.map((each) => each.key)]);
  const unknown = (): BatonError =>
    new BatonError('unknown-step', `That run has no step "${name}".${offer(name, [...steps.keys()].map(labelOf))}`);
  if (!step) throw unknown();
  let last = 1;
  while (keys.some(inTry(step.key, last + 1))) last++;
  const tried = tryKey(step.key, attempt ?? last);
  const pass = item !== undefined ? itemKey(tried, item) : round !== undefined ? roundKey(tried, round) : undefined;
  const has = !pass && attempt ? inTry(step.key, attempt) : (key: Key) => isWithin(key, pass ?? step.key);
  if (!keys.some(has)) throw unknown();
  const ending = formatKey([{ id: '', item, round }]);
  const label = attempt ? namedTry(labelOf(step.key), attempt) : labelOf(step.key);
  return { step: step.key, name: label + ending, attempt: pass ? 0 : (attempt ?? last), has };
}

/** A reused step has one try, whichever of the earlier run's did its work. */
function matching(run: RecordedRun, all: Checkpoint[], { step, has }: Pick<Part, 'step' | 'has'>): Checkpoint[] {
  const isReused = run.views.state(run.row).steps.get(step)?.detail?.reused;
  return all.filter(({ keys }) => keys.some((key) => has(isReused ? withoutTries(key) : key)));
}

const changesIn = (store: SnapshotStore, checkpoints: Checkpoint[]): Promise<Change[]> =>
  netChanges(
    store,
    checkpoints.flatMap(({ changes }) => changes),
  );

async function countOf(store: SnapshotStore, trees: [string, string]): Promise<ChangeCount> {
  const { files, ...lines } = await diffStat(store, ...trees, [':/']);
  return { files: files.length, ...lines };
}

/** The run before it, where that has the same step and this one did not reuse it. */
function runWithEarlierTry(run: RecordedRun, { step, attempt }: Part): RecordedRun | undefined {
  const earlier = attempt === 1 && !run.views.state(run.row).steps.get(step)?.detail?.reused && earlierRun(run);
  return earlier && run.views.state(earlier.row).steps.has(step) ? earlier : undefined;
}

/** A retry goes on from the files of the try before it. A rerun starts again, so a file that one try left alone is as the other found it. */
async function sincePrevious(run: RecordedRun, store: SnapshotStore, part: Part): Promise<Change[]> {
  const { step, attempt, name } = part;
  const own = await changesIn(store, matching(run, checkpointsOf(run), { step, has: inTry(step, attempt) }));
  if (attempt > 1) return own;
  const earlier = runWithEarlierTry(run, part);
  if (!earlier) throw new BatonError('no-checkpoints', `"${name}" has no earlier try to be compared with.`);
  const old = await changesIn(
    store,
    matching(earlier, checkpointsOf(earlier), { step, has: (key) => isWithin(key, step) }),
  );
  const files = new Map(
    old.map(({ path, before, after }): [string, Change] => [path, { path, before: after, after: before }]),
  );
  for (const change of own) files.set(change.path, { ...(files.get(change.path) ?? change), after: change.after });
  return [...files.values()];
}

export async function stepChanges(
  run: RecordedRun,
  name: string,
  { diff = false, previous }: StepChangesOptions,
): Promise<StepChanges> {
  requireCheckpoints(run);
  const part = partNamed(run, name);
  const [store, checkpoints] = [await storeOf(run), matching(run, checkpointsOf(run), part)];
  const trees = await treesOf(
    store,
    await (previous ? sincePrevious(run, store, part) : changesIn(store, checkpoints)),
  );
  const [set, count] = await Promise.all([compare(store, ...trees, [':/'], diff), countOf(store, trees)]);
  const others = checkpoints.flatMap(({ keys }) =>
    keys.filter((key) => !part.has(key) && !part.has(withoutTries(key))),
  );
  const failure = checkpoints.find((each) => each.failure)?.failure;
  const lost = lostNote(checkpoints);
  return {
    runId: run.row.id,
    workflowId: run.row.workflow_id,
    name: part.name,
    sets: set.files.length > 0 ? [set] : [],
    ...count,
    sharedWith: [...new Set(others.map(labelOf))],
    hasPrevious: part.attempt > 1 || runWithEarlierTry(run, part) !== undefined,
    warning: lost ?? (failure && `A checkpoint failed, so changes may be missing. ${failure}`),
    ...(lost && { isIncomplete: true }),
  };
}

export async function changeCounts(run: RecordedRun, keys: Key[]): Promise<Record<Key, ChangeCount>> {
  const [all, found] = [checkpointsOf(run), {} as Record<Key, ChangeCount>];
  let store: SnapshotStore | undefined;
  for (const step of keys) {
    const checkpoints = matching(run, all, { step, has: (key) => isWithin(key, step) });
    if (checkpoints.length === 0) continue;
    const digest = hash('sha1', JSON.stringify(checkpoints));
    if (!counts.has(digest)) {
      store ??= await storeOf(run);
      counts.set(digest, await countOf(store, await treesOf(store, await changesIn(store, checkpoints))));
    }
    if (counts.get(digest)!.files > 0) found[step] = counts.get(digest)!;
  }
  return found;
}
