import { diffArrays } from 'diff';
import { member, type Json, type JsonObject } from '../../../model/json.ts';
import { allLists } from '../step-lists.ts';
import type { Draft } from './draft.ts';
import { sameJson } from './same-json.ts';

/** A key with its value, or a list item, which has no key. */
export type Item = { key?: string | undefined; value: Json };

/** What becomes of the entries of one map or list. An entry that is not kept is removed. */
export type Plan<Entry> = {
  kept: Map<Entry, Item>;
  /** New items by the kept entry that they follow; under `undefined`, those that come first. */
  added: Map<Entry | undefined, Item[]>;
};

/** Where a new key of a workflow, a step or an input goes. `*` stands for every other key. */
const KEY_ORDER = [
  ...['<<', '$schema', 'id', 'type', 'name', 'description', 'version', 'tags', 'after', 'condition', '*'],
  ...['runStep', 'runSteps', 'cases', 'steps', 'onFailure', 'finally', 'onWait', 'direction', 'layout'],
];

const ownMaps = new WeakMap<Draft, Set<unknown>>();

/** In any other map, such as `env` or `inputs`, the names are the user's, and a new one goes last whatever it is. */
function hasOwnKeys(draft: Draft, map: JsonObject): boolean {
  if (!ownMaps.has(draft)) {
    // What is copied to the clipboard is a bare list of steps.
    const document = Array.isArray(draft.value) ? { steps: draft.value } : draft.value;
    const steps = allLists(document).flatMap((list) => list.map(({ step }) => step));
    const cases = steps.flatMap((step) => member(step, 'cases') ?? []);
    const inputs = Object.values<unknown>((member(draft.value, 'inputs') ?? {}) as JsonObject);
    ownMaps.set(draft, new Set([draft.value, ...steps, ...cases, ...inputs]));
  }
  return ownMaps.get(draft)!.has(map);
}

/** `isInherited` tells the items that need no entry, because a merge key brings them. */
export function planMap<Entry extends { key?: string | undefined }>(
  draft: Draft,
  entries: Entry[],
  map: JsonObject,
  isInherited: (key: string, value: Json) => boolean = () => false,
): Plan<Entry> {
  const byKey = new Map(entries.map((entry) => [entry.key, entry]));
  const names = draft.names.get(map);
  const renamed = new Set(names?.values());
  const plan: Plan<Entry> = { kept: new Map(), added: new Map() };
  const fresh: [string, Json][] = [];
  for (const [key, value] of Object.entries(map)) {
    const first = names?.get(key);
    const entry = first === undefined && renamed.has(key) ? undefined : byKey.get(first ?? key);
    if (entry && !plan.kept.has(entry)) plan.kept.set(entry, { key, value });
    else if (!isInherited(key, value)) fresh.push([key, value]);
  }
  const kept = entries.filter((entry) => plan.kept.has(entry));
  const rank = (key: string): number => (hasOwnKeys(draft, map) ? rankOf(key) : 0);
  for (const [key, value] of fresh.sort(([a], [b]) => rank(a) - rank(b))) {
    add(
      plan,
      kept.findLast((entry) => rank(entry.key ?? '*') <= rank(key)),
      { key, value },
    );
  }
  return plan;
}

export function planList<Entry>(
  draft: Draft,
  entries: Entry[],
  list: Json[],
  valueOf: (entry: Entry) => unknown,
): Plan<Entry> {
  const positions = draft.positions.get(list) ?? guessPositions(entries.map(valueOf), list);
  const plan: Plan<Entry> = { kept: new Map(), added: new Map() };
  let previous: Entry | undefined;
  list.forEach((value, index) => {
    const entry = entries[positions[index] ?? -1];
    if (entry) plan.kept.set((previous = entry), { value });
    else add(plan, previous, { value });
  });
  return plan;
}

/**
 * Matches the items of a list that was replaced as a whole to the old ones: by equal value, by step id, or by position.
 */
function guessPositions(old: unknown[], list: Json[]): (number | undefined)[] {
  const comparator = (a: unknown, b: unknown): boolean => sameJson(member(a, 'id') ?? a, member(b, 'id') ?? b);
  const positions: (number | undefined)[] = [];
  let next = 0;
  let vacant: number[] = [];
  for (const { added, removed, count } of diffArrays(old, list, { comparator })) {
    const run = Array.from({ length: count }, () => (added ? vacant.shift() : next++));
    if (removed) vacant = run as number[];
    else {
      positions.push(...run);
      vacant = [];
    }
  }
  return positions;
}

function add<Entry>(plan: Plan<Entry>, after: Entry | undefined, item: Item): void {
  const items = plan.added.get(after) ?? [];
  items.push(item);
  plan.added.set(after, items);
}

function rankOf(key: string): number {
  return KEY_ORDER.indexOf(KEY_ORDER.includes(key) ? key : '*');
}
