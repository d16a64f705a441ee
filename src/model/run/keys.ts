import type { Section } from '../workflow/workflow.ts';

/**
 * A path to something in a run. This is the only file that reads the syntax, which journals store.
 *
 * - `main/build` is a step, and `main/build~2` its second try.
 * - `main/lint[3]/eslint` is a step in an item, and `main/fix@2/plan` a step in a loop's round.
 * - A repeat's rounds are numbered as items are, from 0, and `main/route/bug/fix` is a step in a branch's case.
 * - `main/sub/main/test` is a step of a nested workflow, and `main/script/calls/agent-1f` a script's call.
 * - `onWait/post` is a step that runs for the first wait, and `onWait~2/post` for the second.
 * - `main/build~2#delay` is a timer, question or helper effect of a try.
 */
export type Key = string;

/** What stands between two slashes of a key: a step, or the name of a list such as `main`. */
export interface Segment {
  id: string;
  /** Left out for the first try. */
  try?: number;
  item?: number;
  round?: number;
  /** What follows `#`. Only a key's last segment has one. */
  suffix?: string;
}

/** The signal that cancels a run. */
export const CANCEL_KEY = 'cancel';

/** The record of the workspace's files from before the first step. */
export const BASELINE_KEY = 'baseline';

/** The name of the list of the steps that Baton takes for a workflow's worktree. */
export const WORKTREE_KEY = 'worktree';

/** Where a run asks for the folders that its templates name. */
export const FOLDERS_KEY = 'folders';

/** With a try's number, where the interpreter hears that a person is waited for. */
export const WAITS_KEY = 'waits';

/** What a run does for its services, besides their steps, is numbered under this. */
export const SERVICES_KEY = 'services';
export const servicesKey = (number: number): Key => `${SERVICES_KEY}#${number}`;

/** Tells whoever has folded a run that its earlier batches were masked again. */
export const REMASKED_KEY = '#remasked';

/** The name of the list of a script's calls. */
export const CALLS = 'calls';

const MAIN = 'main';
const ON_WAIT = 'onWait';
const CLEAN_UP = ['onFailure', 'finally', ON_WAIT];

/** The names of lists that mean something in a key, which a case therefore cannot have. */
export const RESERVED_LISTS = [...CLEAN_UP, CALLS, WORKTREE_KEY];

const RESERVED = /[%/[\]~#@]/g;
const ESCAPED = /%(25|2f|5b|5d|7e|23|40)/g;
const MARKER = /[~[@#]/;
const SEGMENT = /^([^~[@#]*)(?:~(\d+))?(?:\[(\d+)\]|@(\d+))?(?:#(.*))?$/s;

const escapeId = (id: string): string => id.replace(RESERVED, (found) => `%${found.charCodeAt(0).toString(16)}`);
const unescapeIds = (text: string): string => (text.includes('%') ? text.replace(ESCAPED, decodeURIComponent) : text);

/** Text that a person typed may not follow the syntax, and is then all id. */
export function parseSegment(text: string): Segment {
  const match = SEGMENT.exec(text);
  if (!match) return { id: text };
  const segment: Segment = { id: unescapeIds(match[1]!) };
  if (match[2]) segment.try = Number(match[2]);
  if (match[3]) segment.item = Number(match[3]);
  if (match[4]) segment.round = Number(match[4]);
  if (match[5] !== undefined) segment.suffix = match[5];
  return segment;
}

export function parseKey(key: Key): Segment[] {
  return key.split('/').map(parseSegment);
}

function formatSegment({ id, try: attempt = 1, item, round, suffix }: Segment): string {
  const tried = tryKey(escapeId(id), attempt);
  const pass = item !== undefined ? itemKey(tried, item) : round !== undefined ? roundKey(tried, round) : tried;
  return suffix === undefined ? pass : `${pass}#${suffix}`;
}

export function formatKey(segments: readonly Segment[]): Key {
  return segments.map(formatSegment).join('/');
}

export function sectionKey(section: Section, parent?: Key): Key {
  const name = section === 'steps' ? MAIN : section;
  return parent === undefined ? name : `${parent}/${name}`;
}

export function stepKey(list: Key, id: string): Key {
  return `${list}/${escapeId(id)}`;
}

/** A step of the main list of the run's own workflow. */
export function mainKey(id: string): Key {
  return stepKey(MAIN, id);
}

/** One of the steps that Baton takes for a workflow's worktree: `open`, `setup`, `commit`, `mend` or `keep`. */
export function worktreeKey(id: string, parent?: Key): Key {
  return `${parent === undefined ? '' : `${parent}/`}${WORKTREE_KEY}/${id}`;
}

export function tryKey(step: Key, attempt: number): Key {
  return attempt === 1 ? step : `${step}~${attempt}`;
}

/** A try as people name it. The first has its number too, since its key stands for the whole step. */
export const namedTry = (step: Key, attempt: number): string => `${step}~${attempt}`;

export function itemKey(container: Key, index: number): Key {
  return `${container}[${index}]`;
}

export function roundKey(loop: Key, round: number): Key {
  return `${loop}@${round}`;
}

/** The list of the steps of a branch's case. */
export function caseKey(branch: Key, id: string): Key {
  return `${branch}/${escapeId(id)}`;
}

/** The question that a repeat asks when it has run that many rounds. */
export function boundKey(attempt: Key, rounds: number): Key {
  return `${attempt}#max${rounds}`;
}

/** The wait after a try or a round. */
export function delayKey(key: Key): Key {
  return `${key}#delay`;
}

export function callsKey(attempt: Key): Key {
  return `${attempt}/${CALLS}`;
}

/** The id of a step that a loop runs for the `count`th time in one round. */
export function repeatId(id: string, count: number): string {
  return count === 1 ? id : `${id} (${count})`;
}

export function withoutRepeat(id: string): string {
  return id.replace(/ \(\d+\)$/, '');
}

/** The signal that ends a loop without its verifier. */
export function stopKey(loop: Key): Key {
  return `${loop}#stop`;
}

/** The question that is asked when a try was interrupted. */
export function interruptedKey(attempt: Key): Key {
  return `${attempt}#interrupted`;
}

/** Where a step's answer is kept while its work could not be committed. All its tries share it. */
export function uncommittedKey(attempt: Key): Key {
  return `${withoutTries(attempt)}#uncommitted`;
}

export function mergeCheckKey(approval: Key, number: number): Key {
  return `${approval}#merge${number}`;
}

/** The timer that limits how long `key` may take. */
export function timeoutKey(key: Key): Key {
  return `${key}#timeout`;
}

/** A question that a try's effect asks. The interpreter never sees one, so it has no part in replay. */
export function asideKey(attempt: Key, number: number): Key {
  return `${attempt}#ask${number}`;
}

/** The signal that is a person's message to the agent of a step. */
export function messageKey(step: Key, id: string): Key {
  return `${step}#say${id}`;
}

/** A message holds for every later try of its step, and of the steps around that. */
export function isMessageFor(key: Key, attempt: Key): boolean {
  return isMessage(key) && withoutTries(stepKeyOf(key)) === withoutTries(attempt);
}

export function turnKey(attempt: Key, number: number): Key {
  return `${attempt}#turn${number}`;
}

export function timerKey(attempt: Key, number: number): Key {
  return `${attempt}#timer${number}`;
}

// What follows runs for every event, so it reads only as much of a key as it needs.

/** Undefined for the key of a step or a try. */
export function suffixOf(key: Key): string | undefined {
  const at = key.indexOf('#');
  return at < 0 ? undefined : key.slice(at + 1);
}

export const isTimeout = (key: Key): boolean => key.endsWith('#timeout');
export const isAside = (key: Key): boolean => key.includes('#ask');
export const isMessage = (key: Key): boolean => key.includes('#say');
export const isFirstTurn = (key: Key): boolean => key.endsWith('#turn1');
export const isOfWorktree = (key: Key): boolean => key.split('/').at(-2) === WORKTREE_KEY;
export const isCall = (key: Key): boolean => key.split('/').at(-2) === CALLS;
export const isInLoop = (key: Key): boolean => key.includes('@');

/** Something in a loop's round, or the loop's own question or signal. */
export const isOfLoop = (key: Key): boolean => isInLoop(key) || key.includes('#bound') || key.includes('#stop');

/** The try whose log an effect writes to: its own, or that of the script that it is a turn of. */
export function logKeyOf(key: Key): Key {
  const at = key.indexOf('#turn');
  return at < 0 ? key : key.slice(0, at);
}

/** The step that a try, an item, a round, a timer or a question belongs to. */
export function stepKeyOf(key: Key): Key {
  const start = key.lastIndexOf('/') + 1;
  const length = key.slice(start).search(MARKER);
  return length < 0 ? key : key.slice(0, start + length);
}

export function stepIdOf(key: Key): string {
  return unescapeIds(stepKeyOf(key.slice(key.lastIndexOf('/') + 1)));
}

/** The list at the top of the run that `key` is in, such as `main`. */
export function topListOf(key: Key): Key {
  return key.slice(0, Math.max(0, key.indexOf('/')));
}

/** Tells a key from a label or an id, which commands take too. */
export function isKey(name: string): boolean {
  const list = withoutTries(topListOf(name));
  return list === MAIN || CLEAN_UP.includes(list);
}

const listsOf = (key: Key): string[] => withoutTries(key).split('/').slice(0, -1);

/** Whether it is in an `onFailure`, `finally` or `onWait` list, at any depth. */
export function isInCleanUp(key: Key): boolean {
  return listsOf(key).some((text) => CLEAN_UP.includes(text));
}

/** Whether it is part of what a workflow at any depth does because a person is waited for. */
export function isOfOnWait(key: Key): boolean {
  return key.includes(ON_WAIT) && (listsOf(key).includes(ON_WAIT) || key.includes('#wait'));
}

/** The effect that words a wait for the `onWait` list with this key. */
export const describeWaitKey = (list: Key): Key => `${list}#wait`;

/** Whether the step's list goes on when it fails, as clean-up and the calls of a script do. */
export function isInTolerantList(key: Key): boolean {
  return [...CLEAN_UP, CALLS].includes(listsOf(key).at(-1)!);
}

export interface Parent {
  key: Key;
  /** The try of the parent that the step ran in. */
  try: number;
  item?: number;
  round?: number;
}

/** The step that contains this one. Undefined for a step at the top. */
export function parentOf(key: Key): Parent | undefined {
  let end = key.lastIndexOf('/');
  while (end > 0) {
    const start = key.lastIndexOf('/', end - 1) + 1;
    const { try: attempt = 1, item, round } = parseSegment(key.slice(start, end));
    // With no item or round, the segment before a step names a list, and the parent comes before that.
    if (item !== undefined || round !== undefined || key.includes('/', end + 1))
      return { key: stepKeyOf(key.slice(0, end)), try: attempt, item, round };
    end = start - 1;
  }
  return undefined;
}

/** The step, and then each step that contains it, innermost first. */
export function withParents(key: Key): Key[] {
  const parent = parentOf(key);
  return parent ? [key, ...withParents(parent.key)] : [key];
}

export function isWithin(key: Key, prefix: Key): boolean {
  return key.startsWith(prefix) && (key.length === prefix.length || '/[~#@'.includes(key[prefix.length]!));
}

export function withoutTries(key: Key): Key {
  return key.includes('~') ? key.replace(/~\d+/g, '') : key;
}

/** Without tries and items. A loop's rounds stay. */
export function withoutItems(key: Key): Key {
  return key.replace(/\[\d+\]|~\d+/g, '');
}

/** A step's key as people read and type it: `lint[3]/eslint`. */
export function labelOf(key: Key): string {
  const step = stepKeyOf(key);
  return unescapeIds(isKey(step) ? step.slice(step.indexOf('/') + 1) : step);
}

/** A step's label without tries, items and rounds, the same for each time that it runs: `lint/eslint`. */
export function pathOf(key: Key): string {
  return labelOf(key.replace(/\[\d+\]|[~@]\d+/g, ''));
}

/**
 * The labels of the pins that apply to a step, the most specific first. A pin holds in every try, and in every item,
 * round and repeat that its label does not single out.
 */
export function pinLabelsOf(key: Key): string[] {
  const segments = parseKey(stepKeyOf(key)).slice(isKey(key) ? 1 : 0);
  const choices = segments.map(({ id, item, round }, index) => {
    const ids = new Set([id, segments[index - 1]?.round ? withoutRepeat(id) : id]);
    const passes = new Set([formatSegment({ id: '', item, round }), '']);
    return [...ids].flatMap((each) => [...passes].map((pass) => each + pass));
  });
  return choices.reduce((starts, ends) => starts.flatMap((start) => ends.map((end) => `${start}/${end}`)));
}

/** Stands for a run's start, where a view takes a step's key. No step has it. */
export const START_KEY = '#start';
