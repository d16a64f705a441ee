import { bottomOf, centreOf, GAP, groupBy, nearestFree, portOf } from './arrange.ts';
import { START, type Box, type Link, type Point } from './diagram.ts';

/** What an open canvas remembers of its drawings. Boxes are as the layout sees them: transposed, if they flow right. */
export interface LayoutMemory {
  /** The last drawing. */
  shown: Box[];
  /** Where each box last stood that `layout` did not place, so that an undo puts it back. */
  places: Map<string, Box>;
}

/** Maps each box to its counterpart in the last drawing: the one with its id or, after a rename, the one at its path. */
export function formerBoxes(boxes: Box[], { shown }: LayoutMemory): Map<Box, Box> {
  const ids = new Set(boxes.map(({ id }) => id));
  const byId = new Map(shown.map((box) => [box.id, box]));
  const gone = new Map(shown.filter(({ id }) => !ids.has(id)).map((box) => [box.path.join('/'), box]));
  const former = new Map<Box, Box>();
  const formerIds = new Map<string | undefined, string>();
  for (const box of boxes) {
    const old = byId.get(box.id) ?? gone.get(box.path.join('/'));
    if (!old || old.parent !== formerIds.get(box.parent)) continue;
    former.set(box, old);
    formerIds.set(box.id, old.id);
  }
  return former;
}

const beside = (one: Box, other: Box): boolean => one.y < bottomOf(other) + 8 && other.y < bottomOf(one) + 8;
const inLine = (one: Box, other: Box): boolean => one.x < other.x + other.width && other.x < one.x + one.width;

/** The one case in which an edit moves other boxes: a container has grown, and would cover them. */
function makeRoom(grown: Box, old: Box, others: Box[]): void {
  const covers = (box: Box): boolean => inLine(grown, box) && beside(grown, { ...box, y: box.y - GAP.y / 2 });
  const below = others.filter((box) => box.y >= grown.y + old.height);
  if (grown.height > old.height && below.some(covers)) for (const box of below) box.y += grown.height - old.height;
  const right = others.filter((box) => box.x >= grown.x + old.width && beside(grown, box));
  if (grown.width > old.width && right.some(covers)) for (const box of right) box.x += grown.width - old.width;
}

/** Under what a box follows or, where it was put between two steps, no lower than halfway. */
function placeNear(box: Box, sources: Box[], targets: Box[]): Point | undefined {
  const above = sources.toSorted((one, other) => bottomOf(other) - bottomOf(one))[0];
  const below = targets.toSorted((one, other) => one.y - other.y)[0];
  if (!above) return undefined;
  const room = below && below.y > above.y ? (below.y - bottomOf(above) - box.height) / 2 : Infinity;
  return { x: Math.round(centreOf(above) - portOf(box)), y: bottomOf(above) + Math.round(Math.min(GAP.y, room)) };
}

export interface KeptPositions {
  former: Map<Box, Box>;
  places: LayoutMemory['places'];
  /** The middle of the first new step of the main list. */
  dropped?: Point;
}

/** Puts the boxes of one list back where they stood, and finds each new one a free place, not left of `least`. */
export function restorePositions(
  boxes: Box[],
  links: Link[],
  { former, places, dropped }: KeptPositions,
  least?: number,
): void {
  const placed = new Map<string, Box>();
  for (const box of boxes) {
    const old = former.get(box);
    const stays = box.pinned || box.id === START;
    if (!stays && (!old || old.pinned)) continue;
    // A container that wraps a step, or a step that was unwrapped, takes the middle of the other.
    const x = old && old.kind !== box.kind ? Math.max(centreOf(old) - portOf(box), least ?? -Infinity) : old?.x;
    if (!stays) Object.assign(box, { x, y: old!.y });
    placed.set(box.id, box);
  }
  const movable = [...placed.values()].filter((box) => !box.pinned && box.id !== START);
  for (const box of placed.values()) {
    const old = former.get(box);
    if (old && box.id !== START && (box.width > old.width || box.height > old.height)) makeRoom(box, old, movable);
  }

  const into = groupBy(links, (link) => link.target);
  const outOf = groupBy(links, (link) => link.source);
  for (const box of boxes.filter(({ id }) => !placed.has(id)).sort((one, other) => one.y - other.y)) {
    const sources = (into.get(box.id) ?? []).flatMap(({ source }) => placed.get(source) ?? []);
    const targets = (outOf.get(box.id) ?? []).flatMap(({ target }) => placed.get(target) ?? []);
    const before = places.get(box.id);
    // An id may come back as another step, which follows other steps.
    const fits = before && before.parent === box.parent && sources.every((source) => source.y < before.y);
    const drop = dropped && !box.parent && { x: dropped.x - box.width / 2, y: dropped.y - box.height / 2 };
    const { x, y } = drop || (fits ? before : placeNear(box, sources, targets)) || box;
    if (drop) dropped = undefined;
    box.y = Math.round(y);
    const spans = [...placed.values()]
      .filter((other) => beside(box, other))
      .map((other): [number, number] => [other.x - box.width - GAP.x, other.x + other.width + GAP.x]);
    box.x = nearestFree(Math.max(Math.round(x), least ?? -Infinity), spans, least);
    placed.set(box.id, box);
  }
}
