import { isObject, type Json, type JsonObject, type Path } from '../../model/json.ts';
import { bodyOf, idOf, innerLists, recordOf } from '../../model/steps/registry.ts';
import { isFilledWithin } from '../../model/templates/references.ts';
import { topLists, type Located } from './step-lists.ts';

/** What stands in a path between a step's id and the outputs of its steps. Undefined is the place of an index. */
export type Via = (string | undefined)[];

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
  /** The steps that it holds: a list for each case of a branch, and otherwise one at most. */
  lists: Map<string, Scoped>[];
  /** The ways to those. A path that is new takes the first. */
  vias: Via[];
}

/** Each step by its identity, which lasts while a draft is patched. They are in the order of the file. */
export type Scopes = Map<Json, Scoped>;

function viasOf(step: JsonObject): Via[] {
  const output = bodyOf(step)?.output;
  if (output === undefined) return [];
  const eachPass = ['results', undefined];
  if (output === 'results') return [eachPass];
  return 'results' in recordOf(step)!.outputs ? [[output], eachPass] : [[output]];
}

/** `called` has the steps of `workflow` steps, which are then in reach as if they were a body. */
export function scopesOf(document: Json, called = new Map<Json, Json[]>()): Scopes {
  const scopes: Scopes = new Map();
  function add(list: Located[], section: number, outer: Scoped['visible'], container?: Scoped): Map<string, Scoped> {
    const byId = new Map<string, Scoped>();
    const visible = [byId, ...outer];
    for (const { step, path } of list) {
      if (!isObject(step)) continue;
      const calls = called.get(step);
      const vias = calls ? [['steps']] : viasOf(step);
      const scoped: Scoped = { step, id: idOf(step), path, section, container, visible, vias, lists: [] };
      scopes.set(step, scoped);
      if (!byId.has(scoped.id)) byId.set(scoped.id, scoped);
      const lists = calls
        ? [calls.map((one) => ({ step: one, path }))]
        : innerLists(step).map(({ steps }) => steps.map((held) => ({ ...held, path: [...path, ...held.path] })));
      scoped.lists = lists.map((inside) => add(inside, section, visible, scoped));
    }
    return byId;
  }
  const earlier: Scoped['visible'] = [];
  topLists(document).forEach((list, section) => earlier.unshift(add(list, section, earlier)));
  return scopes;
}

export const innerOf = ({ lists }: Scoped): Scoped[] => lists.flatMap((list) => [...list.values()]);

/** Where the field at `path` of a step stands. A repeat's `until` stands among the steps of a round. */
export function placeOfField(scoped: Scoped, path: Path): Scoped {
  if (!isFilledWithin(scoped.step, path)) return scoped;
  return { ...scoped, container: scoped, visible: [...scoped.lists, ...scoped.visible] };
}

/** The repeats around a step, innermost first. */
export const repeatsAround = (scoped: Scoped): Scoped[] =>
  ancestry(scoped)
    .slice(0, -1)
    .filter(({ step }) => bodyOf(step)?.hasPrevious)
    .reverse();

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
  return pair?.[1] && pair[0].visible[0] === pair[1].visible[0] ? [pair[0], pair[1]] : undefined;
}
