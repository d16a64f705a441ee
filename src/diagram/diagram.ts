import { isObject, member, type Json, type JsonObject, type Path } from '../model/json.ts';
import { formatKey, stepKey, topListOf, withoutItems, type Key } from '../model/run/keys.ts';
import { bodyOf, idOf, innerSteps } from '../model/steps/registry.ts';
import { dependenciesOf, type Dependency } from '../model/workflow/graph.ts';
import { sections } from '../model/workflow/workflow.ts';
import { INSIDE, insideHeight } from './step-detail.ts';
import { TRIGGER_LINE, triggerLines } from './trigger-lines.ts';

export type Point = { x: number; y: number };

/** Something drawn: the workflow's start, a step, a step that holds steps, or the lane of a section. */
export interface Box extends Point {
  id: string;
  kind: 'start' | 'step' | 'container' | 'lane';
  /** A step's id, or a lane's section. */
  name: string;
  path: Path;
  /** What is written at `path`, less the steps inside it. */
  fields: JsonObject;
  /** The list that it stands in. A lone `runStep` has none. */
  list?: Path;
  /** The list that it holds. */
  innerList?: Path;
  /** The box that holds it, and that `x` and `y` count from. */
  parent?: string;
  /** The file's `layout` map places it. */
  pinned?: boolean;
  /** It shows phases, which a run fills. */
  hasInside?: boolean;
  /** How far below its own place it stands, since boxes above it have grown. */
  pushed?: number;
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

/** A box comes after the box that holds it. */
export interface Diagram {
  boxes: Box[];
  links: Link[];
}

/** No step's box has a `#` first, since keys escape it. */
export const START = '#start';
export const CARD = { width: 248, height: 60 };

export function boxIdOf(name: string, container?: string): string {
  return container === undefined ? formatKey([{ id: name }]) : stepKey(container, name);
}

/** The box that stands for a step of a run. All the items and tries of an iterator share their boxes. */
export function boxIdOfKey(key: Key): string {
  return withoutItems(key).slice(topListOf(key).length + 1);
}

function without(value: unknown, names: readonly string[]): JsonObject {
  return isObject(value) ? Object.fromEntries(Object.entries(value).filter(([name]) => !names.includes(name))) : {};
}

/** The boxes and links of a workflow that may be half written, not yet placed. */
export function diagramOf(workflow: Json): Diagram {
  const boxes = new Map<string, Box>();
  const links: Link[] = [];
  const add = (box: Omit<Box, keyof Point | keyof typeof CARD>): Box =>
    boxes.set(box.id, { ...box, ...CARD, x: 0, y: 0 }).get(box.id)!;
  const link = (source: string, target: string, kind: Link['kind']): void =>
    void links.push({ id: `${source}->${target}`, source, target, kind, via: [] });

  function addSteps(entries: { path: Path; step: unknown }[], holder?: Box): void {
    const ids = new Map<string, string>();
    for (const { path, step } of entries) {
      const name = idOf(step);
      const wanted = boxIdOf(name, holder?.kind === 'container' ? holder.id : undefined);
      const holds = bodyOf(step) !== undefined;
      const box = add({
        id: boxes.has(wanted) ? `${wanted}#${path.join('.')}` : wanted,
        kind: holds ? 'container' : 'step',
        name,
        path,
        fields: without(step, ['runStep', 'runSteps']),
        list: typeof path.at(-1) === 'number' ? path.slice(0, -1) : undefined,
        innerList: holds ? [...path, 'runSteps'] : undefined,
        parent: holder?.id,
      });
      ids.set(name, box.id);
      const inside = insideHeight(box.fields);
      if (inside !== undefined)
        Object.assign(box, { hasInside: true, width: INSIDE.width, height: box.height + inside });
      if (holds)
        addSteps(
          innerSteps(step).map((inner) => ({ ...inner, path: [...path, ...inner.path] })),
          box,
        );
    }
    for (const [name, needs] of dependenciesOf(entries.map(({ step }) => step))) {
      for (const { id, kind } of needs) if (id !== name) link(ids.get(id)!, ids.get(name)!, kind);
      if (needs.length === 0 && !holder) link(START, ids.get(name)!, 'start');
    }
  }

  const fields = without(workflow, [...sections, 'layout']);
  const start = add({ id: START, kind: 'start', name: 'Start', path: [], fields });
  start.height += TRIGGER_LINE * triggerLines(workflow).length;
  for (const name of sections) {
    const steps = member(workflow, name);
    if (!Array.isArray(steps)) continue;
    const lane = { id: `#${name}`, kind: 'lane' as const, name, path: [name], innerList: [name], fields: {} };
    const entries = steps.map((step, index) => ({ path: [name, index], step }));
    addSteps(entries, name === 'steps' ? undefined : add(lane));
  }
  return { boxes: [...boxes.values()], links };
}
