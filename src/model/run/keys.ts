import type { Section } from '../workflow/workflow.ts';

/**
 * A path to something in a run:
 * `main/build` is a step, `main/build~2` its second try, `main/lint[3]/eslint` a step in an item,
 * `main/sub/main/test` a step of a nested workflow, and `main/build~2#delay` a timer or question of a try.
 */
export type Key = string;

/** The signal that cancels a run. */
export const CANCEL_KEY = 'cancel';

/** The record of the workspace's files from before the first step. */
export const BASELINE_KEY = 'baseline';

const RESERVED = /[%/[\]~#@]/g;

export function sectionKey(section: Section, parent?: Key): Key {
  const name = section === 'steps' ? 'main' : section;
  return parent === undefined ? name : `${parent}/${name}`;
}

export function stepKey(list: Key, id: string): Key {
  return `${list}/${id.replace(RESERVED, (character) => `%${character.charCodeAt(0).toString(16)}`)}`;
}

export function tryKey(step: Key, attempt: number): Key {
  return attempt === 1 ? step : `${step}~${attempt}`;
}

export function itemKey(iterator: Key, index: number): Key {
  return `${iterator}[${index}]`;
}

export function roundKey(loop: Key, round: number): Key {
  return `${loop}@${round}`;
}

export function isInLoop(key: Key): boolean {
  return key.includes('@');
}

/** The signal that ends a loop without its verifier. */
export function stopKey(loop: Key): Key {
  return `${loop}#stop`;
}

/** The question that is asked when a try was cut off. */
export function interruptedKey(attempt: Key): Key {
  return `${attempt}#interrupted`;
}

/** A question that a try's effect asks. The interpreter never sees one, so it has no part in replay. */
export function asideKey(attempt: Key, number: number): Key {
  return `${attempt}#ask${number}`;
}

export function isAside(key: Key): boolean {
  return key.includes('#ask');
}

export function turnKey(attempt: Key, number: number): Key {
  return `${attempt}#turn${number}`;
}

/** The try whose log an effect writes to: its own, or that of the script that it is a turn of. */
export function logKeyOf(key: Key): Key {
  return key.replace(/#turn[^/]*$/, '');
}

/** The step that a try, a timer or a question belongs to. */
export function stepKeyOf(key: Key): Key {
  return key.replace(/~\d+(#[^/]*)?$|#[^/]*$/, '');
}

export function stepIdOf(key: Key): string {
  const step = stepKeyOf(key);
  return decodeURIComponent(step.slice(step.lastIndexOf('/') + 1));
}

/** A step's key as people read and type it: `lint[3]/eslint`. */
export function labelOf(key: Key): string {
  return decodeURIComponent(stepKeyOf(key).replace(/^(main|onFailure|finally)\//, ''));
}

/** A step's label without items and tries, the same for each time that it runs: `lint/eslint`. */
export function pathOf(key: Key): string {
  return labelOf(key.replace(/\[\d+\]|[~@]\d+/g, ''));
}

/** The step that holds this one, and the item of it. Undefined for a step at the top. */
export function parentOf(key: Key): { key: Key; item?: number; round?: number } | undefined {
  const list = key.slice(0, key.lastIndexOf('/'));
  const item = /\[(\d+)\]$/.exec(list);
  if (item) return { key: stepKeyOf(list.slice(0, item.index)), item: Number(item[1]) };
  const round = /@(\d+)$/.exec(list);
  if (round) return { key: stepKeyOf(list.slice(0, round.index)), round: Number(round[1]) };
  return list.includes('/') ? { key: stepKeyOf(list.slice(0, list.lastIndexOf('/'))) } : undefined;
}

export function isWithin(key: Key, prefix: Key): boolean {
  return key.startsWith(prefix) && (key.length === prefix.length || '/[~#@'.includes(key[prefix.length]!));
}
