import { isObject, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { bodyOf, idOf } from '../../model/steps/registry.ts';
import { stepsInside, topLists, type Located } from './step-lists.ts';

/** A step among those around it, as the document stood when it was surveyed. */
export interface Scoped {
  step: JsonObject;
  id: string;
  path: Path;
  /** Which of the `sections` it is in. */
  section: number;
  container?: Scoped;
  /** The steps that it can name, by id: those of its own list, and then of each list around or before that. */
  visible: Map<string, Scoped>[];
  inner: Map<string, Scoped>;
  /** What stands in a path between its id and the outputs of its steps. Undefined is the place of an index. */
  via: (string | undefined)[];
}

/** Each step by its identity, which lasts while a draft is patched. They are in the order of the file. */
export type Scopes = Map<Json, Scoped>;

/** `called` has the steps of `workflow` steps, which are then in reach as if they were a body. */
export function scopesOf(document: Json, called = new Map<Json, Json[]>()): Scopes {
  const scopes: Scopes = new Map();
  function add(list: Located[], section: number, outer: Scoped['visible'], container?: Scoped): Map<string, Scoped> {
    const byId = new Map<string, Scoped>();
    const visible = [byId, ...outer];
    for (const { step, path } of list) {
      if (!isObject(step)) continue;
      const calls = called.get(step);
      const output = bodyOf(step)?.output;
      const via = calls ? ['steps'] : output ? [output, undefined] : [];
      const scoped: Scoped = { step, id: idOf(step), path, section, container, visible, via, inner: new Map() };
      scopes.set(step, scoped);
      if (!byId.has(scoped.id)) byId.set(scoped.id, scoped);
      const inside = calls?.map((one) => ({ step: one, path })) ?? stepsInside({ step, path });
      if (inside.length > 0) scoped.inner = add(inside, section, visible, scoped);
    }
    return byId;
  }
  const earlier: Scoped['visible'] = [];
  topLists(document).forEach((list, section) => earlier.unshift(add(list, section, earlier)));
  return scopes;
}

export function lookUp({ visible }: Scoped, id: string | undefined): Scoped | undefined {
  return id === undefined ? undefined : visible.find((list) => list.has(id))?.get(id);
}

/** The containers around a step, outermost first, and then the step. */
export function ancestry(scoped: Scoped): Scoped[] {
  return scoped.container ? [...ancestry(scoped.container), scoped] : [scoped];
}

/** A lone `runStep` has no id in the paths that lead through it. */
export const isLone = ({ path }: Scoped): boolean => path.at(-1) === 'runStep';

/** Each of two steps, or the container around it, in the innermost list that has both. */
export function inOneList(one: Scoped, other: Scoped): [Scoped, Scoped] | undefined {
  const others = ancestry(other);
  const pairs = ancestry(one).map((each, depth): [Scoped, Scoped | undefined] => [each, others[depth]]);
  const pair = pairs.find(([a, b]) => a !== b);
  return pair?.[1] && one.section === other.section ? [pair[0], pair[1]] : undefined;
}
