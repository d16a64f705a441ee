import { asText, isObject, member, type Json, type JsonObject, type Path } from '../model/json.ts';
import { formatKey, START_KEY, stepKey, topListOf, withoutItems, WORKTREE_KEY, type Key } from '../model/run/keys.ts';
import { bodyOf, idOf, innerSteps } from '../model/steps/registry.ts';
import { PROMPT_TEXT } from '../model/templates/references.ts';
import { dependenciesOf, type Dependency } from '../model/workflow/graph.ts';
import { directionOf, sections } from '../model/workflow/workflow.ts';
import { armWords } from '../views/flow-words.ts';
import { STEP_DETAIL, stepDetailHeight } from './step-detail.ts';
import { TRIGGER_LINE, triggerLines } from './trigger-lines.ts';

export type Point = { x: number; y: number };

/** Something drawn: the workflow's start, a step, a container, an arm of a branch, or the lane of `onFailure` or `finally`. */
export interface Box extends Point {
  id: string;
  kind: 'start' | 'step' | 'container' | 'arm' | 'lane';
  /** A step's or a case's id, or a lane's section. */
  name: string;
  path: Path;
  /** What is written at `path`, without a container's body. */
  fields: JsonObject;
  /** The list that it is in. A lone `runStep` has none. */
  list?: Path;
  /** The list of the steps that it holds. A branch has none, since its arms hold them. */
  innerList?: Path;
  /** A container or an arm that holds no step yet. */
  isEmpty?: true;
  /** Its container, arm or lane, which `x` and `y` are relative to. */
  parent?: string;
  /** The file's `layout` map places it. */
  pinned?: boolean;
  /** It shows a script's or a loop's phases below its card, which a run fills. */
  hasStepDetail?: boolean;
  /** How far it has been moved down by boxes above it that have grown. */
  pushed?: number;
  /** Only in a graph that flows right: how far below its top links meet it, which is at the middle of its card. */
  port?: number;
  /** On an arm: when it is taken. */
  caption?: string;
  /** On a repeat: the line from its last steps to its first, as SVG paths from its own corner. */
  wayBack?: { line: string; arrows: string };
  width: number;
  height: number;
}

export interface Link {
  id: string;
  source: string;
  target: string;
  kind: Dependency['kind'] | 'start';
  /** Points of the canvas to pass through, so as to go round other boxes. */
  via: Point[];
}

/** A box comes after its parent. */
export interface Diagram {
  boxes: Box[];
  links: Link[];
}

/** No step's box has a `#` first, since keys escape it. */
export const START = START_KEY;
export const CARD = { width: 248, height: 60 };
/** For a graph that flows right, where a card's width counts once for each step of a chain. */
export const NARROW_CARD = { ...CARD, width: 176 };

type Container = Box & { kind: 'container' };

const typeOf = ({ fields }: Pick<Box, 'fields'>): string => asText(fields.type ?? '').toLowerCase();
export const isRepeat = (box: Box | undefined): box is Container =>
  box?.kind === 'container' && typeOf(box) === 'repeat';
export const isBranch = (box: Box | undefined): box is Container =>
  box?.kind === 'container' && typeOf(box) === 'branch';
export const holdsBoxes = ({ kind }: Box): boolean => kind !== 'start' && kind !== 'step';

export function boxIdOf(name: string, container?: string): string {
  return container === undefined ? formatKey([{ id: name }]) : stepKey(container, name);
}

/** The box that stands for a step of a run. All the items and tries of a container share their boxes. */
export function boxIdOfKey(key: Key): string {
  // The steps of a run's worktree have no box, and must not take that of a step with the same id.
  return topListOf(key) === WORKTREE_KEY ? `#${key}` : withoutItems(key).slice(topListOf(key).length + 1);
}

function without(value: unknown, names: readonly string[]): JsonObject {
  return isObject(value) ? Object.fromEntries(Object.entries(value).filter(([name]) => !names.includes(name))) : {};
}

/** The boxes and links of a workflow that may be half written, not yet placed. */
export function diagramOf(workflow: Json): Diagram {
  const boxes = new Map<string, Box>();
  const links: Link[] = [];
  const right = directionOf(workflow) === 'right';
  const card = right ? { ...NARROW_CARD, port: CARD.height / 2 } : CARD;
  const add = (box: Omit<Box, keyof Point | keyof typeof CARD>): Box =>
    boxes.set(box.id, { ...box, ...card, x: 0, y: 0 }).get(box.id)!;
  const link = (source: string, target: string, kind: Link['kind']): void =>
    void links.push({ id: `${source}->${target}`, source, target, kind, via: [] });

  const freeBoxId = (wanted: string, path: Path): string =>
    boxes.has(wanted) ? `${wanted}#${path.join('.')}` : wanted;

  function addBody(box: Box, holder: unknown): void {
    box.innerList = [...box.path, 'runSteps'];
    const held = innerSteps(holder).map((inner) => ({ ...inner, path: [...box.path, ...inner.path] }));
    if (held.length === 0) box.isEmpty = true;
    addSteps(held, box);
  }

  function addArms(branch: Box): void {
    const { cases } = branch.fields;
    if (!Array.isArray(cases)) return;
    branch.fields.cases = cases.map((each, index) => {
      if (!isObject(each)) return each;
      const [name, path] = [asText(each.id ?? ''), [...branch.path, 'cases', index]];
      const fields = without(each, ['runSteps']);
      const id = freeBoxId(boxIdOf(name, branch.id), path);
      const caption = armWords(fields, index === cases.length - 1);
      addBody(add({ id, kind: 'arm', name, path, fields, caption, parent: branch.id }), each);
      return fields;
    });
  }

  function addSteps(entries: { path: Path; step: unknown }[], parent?: Box): void {
    const ids = new Map<string, string>();
    for (const { path, step } of entries) {
      const name = idOf(step);
      const wanted = boxIdOf(name, parent?.kind === 'lane' ? undefined : parent?.id);
      const isContainer = bodyOf(step) !== undefined;
      const box = add({
        id: freeBoxId(wanted, path),
        kind: isContainer ? 'container' : 'step',
        name,
        path,
        fields: without(step, ['runStep', 'runSteps', PROMPT_TEXT]),
        list: typeof path.at(-1) === 'number' ? path.slice(0, -1) : undefined,
        parent: parent?.id,
      });
      ids.set(name, box.id);
      const extra = stepDetailHeight(box.fields);
      if (extra !== undefined)
        Object.assign(box, { hasStepDetail: true, width: STEP_DETAIL.width, height: box.height + extra });
      if (isBranch(box)) addArms(box);
      else if (isContainer) addBody(box, step);
    }
    for (const [name, needs] of dependenciesOf(entries.map(({ step }) => step))) {
      for (const { id, kind } of needs) if (id !== name) link(ids.get(id)!, ids.get(name)!, kind);
      if (needs.length === 0 && !parent) link(START, ids.get(name)!, 'start');
    }
  }

  const fields = without(workflow, [...sections, 'layout']);
  const start = add({ id: START, kind: 'start', name: 'Start', path: [], fields });
  start.height += TRIGGER_LINE * triggerLines(workflow).length;
  if (right) start.port = start.height - CARD.height / 2;
  for (const name of sections) {
    const steps = member(workflow, name);
    if (!Array.isArray(steps)) continue;
    const lane = { id: `#${name}`, kind: 'lane' as const, name, path: [name], innerList: [name], fields: {} };
    const entries = steps.map((step, index) => ({ path: [name, index], step }));
    addSteps(entries, name === 'steps' ? undefined : add(lane));
  }
  return { boxes: [...boxes.values()], links };
}
