import type { Intent } from '../../src/language/edit/intent.ts';
import { wordsOf, type Field } from '../../src/model/fields.ts';
import type { Json, JsonObject } from '../../src/model/json.ts';
import { fieldsOf, stepRecords, type StepType } from '../../src/model/steps.ts';
import { edit } from '../document.ts';
import { inspect, notify, useCanvas, type BoxNode, type Place } from '../store.ts';
import { boxIdOf, type Box } from './diagram.ts';

type Ends = { source: string; target: string };

const boxAt = (id: string | undefined): Box | undefined => useCanvas.getState().boxes.get(id ?? '');

function beside(box: Box): Place {
  const holder = boxAt(box.parent);
  return { list: box.list ?? ['steps'], container: holder?.kind === 'container' ? holder.id : undefined };
}

/** Opens the palette for a step that follows a box or, without one, the last step. */
export function addAfter(id: string | undefined): void {
  const box = boxAt(id);
  useCanvas.setState({ adding: box?.list ? { ...beside(box), after: [box.name] } : { list: ['steps'] } });
}

export function addInside({ id, kind, innerList }: Box): void {
  useCanvas.setState({ adding: innerList && { list: innerList, container: kind === 'container' ? id : undefined } });
}

export function addBetween({ source, target }: Ends): void {
  const [from, to] = [boxAt(source)!, boxAt(target)!];
  useCanvas.setState({ adding: { ...beside(to), on: { from: from.name, to: to.name } } });
}

/** Text has no blank: an empty string would put quotes round whatever replaces it. */
function blankOf(field: Field): Json | undefined {
  return wordsOf(field)?.[0] ?? (field.anyOf ? 1000 : field.type === 'string' ? undefined : []);
}

/** Adds a step with its required fields blank, and opens it for them to be filled in. */
export async function addStep(type: StepType, { container, ...place }: Place): Promise<void> {
  const taken = new Set([...useCanvas.getState().boxes.values()].map((box) => box.name));
  let id: string = type;
  for (let count = 2; taken.has(id); count++) id = `${type}-${count}`;
  const record = stepRecords[type];
  const required: readonly string[] = record.schema.required;
  const step: JsonObject = { id, type };
  for (const [name, field] of Object.entries(fieldsOf(record))) {
    const blank = required.includes(name) ? blankOf(field) : undefined;
    if (blank !== undefined) step[name] ??= blank;
  }
  useCanvas.setState({ adding: undefined });
  if (await edit({ kind: 'addStep', step, ...place })) inspect(boxIdOf(id, container));
}

export function connect({ source, target }: Ends): void {
  const [from, to] = [boxAt(source)!, boxAt(target)!];
  if (to.list && from.list && from.parent === to.parent)
    void edit({ kind: 'connect', list: to.list, from: from.name, to: to.name });
  else notify('Only steps of the same list can be connected.');
}

/** Removes steps and edges as one edit. Edges of a removed step, and the steps inside it, go with it. */
export function remove(ids: string[], edges: Ends[] = []): void {
  const gone = new Set(ids);
  const within = (id: string | undefined): boolean => id !== undefined && (gone.has(id) || within(boxAt(id)?.parent));
  const intents: Intent[] = edges
    .filter(({ source, target }) => !within(source) && !within(target))
    .map(({ source, target }) => ({
      kind: 'disconnect',
      list: boxAt(target)!.list!,
      from: boxAt(source)!.name,
      to: boxAt(target)!.name,
    }));
  const lists = new Map<string | undefined, Extract<Intent, { kind: 'removeSteps' }>>();
  // The deepest go first, while the paths of their lists still hold.
  for (const { list, parent, name } of ids.map((id) => boxAt(id)!).sort((a, b) => b.path.length - a.path.length)) {
    if (!list || within(parent)) continue;
    if (!lists.has(parent)) lists.set(parent, { kind: 'removeSteps', list, ids: [] });
    lists.get(parent)!.ids.push(name);
  }
  intents.push(...lists.values());
  if (intents.length > 0) void edit({ kind: 'batch', intents });
}

export function move(nodes: BoxNode[]): void {
  const entries = nodes.map(({ data, position: { x, y } }): [string, [number, number]] => [
    data.box.name,
    [Math.round(x), Math.round(y)],
  ]);
  void edit({ kind: 'moveSteps', positions: Object.fromEntries(entries) });
}
