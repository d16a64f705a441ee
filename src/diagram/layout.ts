import { isNumber, nearestNumber } from '../model/exact-number.ts';
import { member, type Json } from '../model/json.ts';
import { arrange, bottomOf, GAP, groupBy } from './arrange.ts';
import { CARD, holdsBoxes, isBranch, NARROW_CARD, START, type Box, type Diagram, type Point } from './diagram.ts';
import { cardFor, flowsRight, transpose, transposed } from './direction.ts';
import { ARM, marginsOf } from './holders.ts';
import { formerBoxes, restorePositions, type LayoutMemory } from './keep-positions.ts';
import { makeRoutesAbsolute, route } from './route.ts';
import { drawWaysBack } from './way-back.ts';

/** A change that brings more new boxes than this is another workflow, and is laid out afresh. */
const MANY_NEW = 200;

function shift(points: Point[], by: Point): void {
  for (const point of points) Object.assign(point, { x: point.x + by.x, y: point.y + by.y });
}

const leftOf = (boxes: Box[]): number => boxes.reduce((least, box) => Math.min(least, box.x), Infinity);
const rightOf = (boxes: Box[]): number => boxes.reduce((most, box) => Math.max(most, box.x + box.width), 0);

/** Arms stand side by side in the order of their cases, all as long as the longest. */
function lineUp(arms: Box[], corner: Point): void {
  const height = arms.reduce((most, arm) => Math.max(most, arm.height), 0);
  let { x } = corner;
  for (const arm of arms) {
    Object.assign(arm, { x, y: corner.y, height });
    x += arm.width + ARM.gap;
  }
}

/**
 * Places every box, in place. `dragged` is the file's `layout` map, which overrules the steps of the main list. With a
 * `memory`, boxes stay where they were last drawn. Returns whether that differs from a fresh layout.
 */
export function layOut(
  { boxes, links }: Diagram,
  dragged: Json | undefined,
  memory: LayoutMemory = { shown: [], places: new Map() },
  dropped?: Point,
): boolean {
  const right = flowsRight(boxes[0]);
  const card = cardFor(right);
  const inFlow = (point: Point): Point => (right ? transposed(point) : point);
  if (right) transpose(boxes, links);
  const byId = new Map(boxes.map((box) => [box.id, box]));
  const children = groupBy(boxes, (box) => box.parent);
  const linksIn = groupBy(links, (link) => byId.get(link.target)!.parent);
  const former = formerBoxes(boxes, memory);
  const keeps = flowsRight(memory.shown[0]) === right && former.size > 1 && boxes.length - former.size <= MANY_NEW;
  if (!keeps) memory.places.clear();
  let untidy = false;

  function finish(list: Box[], parent?: string, least?: number): void {
    const own = linksIn.get(parent) ?? [];
    const tidy = list.map(({ x, y }) => ({ x, y }));
    if (keeps)
      restorePositions(list, own, { former, places: memory.places, dropped: dropped && inFlow(dropped) }, least);
    untidy ||= list.some(({ x, y }, index) => x !== tidy[index]!.x || y !== tidy[index]!.y);
    route(
      list.filter((box) => box.kind !== 'lane'),
      own,
    );
  }

  for (const box of boxes.toReversed()) {
    if (!holdsBoxes(box)) continue;
    const inner = children.get(box.id) ?? [];
    const { before, after } = marginsOf(box);
    const [inset, margin] = [inFlow(before), inFlow(after)];
    if (isBranch(box)) lineUp(inner, inset);
    else {
      arrange(inner, linksIn.get(box.id) ?? []);
      shift(inner, { x: inset.x - leftOf(inner), y: inset.y });
      finish(inner, box.id, inset.x);
    }
    // An empty one still has room for its title.
    const empty = inFlow({ x: (right ? NARROW_CARD : CARD).width, y: 0 });
    box.width = Math.max(rightOf(inner), inset.x + empty.x) + margin.x;
    box.height = inner.reduce((most, one) => Math.max(most, bottomOf(one)), inset.y + empty.y) + margin.y;
  }

  const top = children.get(undefined)!;
  const main = top.filter((box) => box.kind !== 'lane');
  arrange(main, linksIn.get(undefined) ?? []);
  // The foot of the start stays where it is, as the graph grows to either side and triggers are added.
  const start = byId.get(START)!;
  shift(main, { x: card.width - start.width - start.x, y: card.height - start.height });
  for (const box of main) {
    const at = box.list && member(dragged, box.name);
    if (Array.isArray(at) && isNumber(at[0]) && isNumber(at[1]))
      Object.assign(box, inFlow({ x: nearestNumber(at[0]), y: nearestNumber(at[1]) }), { pinned: true });
  }
  const corner = { x: rightOf(main) + 3 * GAP.x, y: 0 };
  for (const lane of top.filter((box) => box.kind === 'lane')) {
    Object.assign(lane, corner);
    corner.y += lane.height + GAP.x;
  }
  finish(top);

  makeRoutesAbsolute(links, byId);
  memory.shown = right ? boxes.map((box) => ({ ...box })) : boxes;
  for (const box of memory.shown) if (!box.pinned) memory.places.set(box.id, box);
  if (right) transpose(boxes, links);
  drawWaysBack({ boxes, links });
  return untidy;
}
