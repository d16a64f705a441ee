import { bottomOf, groupBy } from './arrange.ts';
import type { Box, Diagram } from './diagram.ts';
import { flowsRight, transpose } from './direction.ts';
import { makeRoutesAbsolute, route } from './route.ts';
import { drawWaysBack } from './way-back.ts';

/** Moves each box down by as much as the boxes above it have grown and moved. */
function push(list: Box[], before: Map<string, Box>): void {
  const grown: Box[] = [];
  for (const box of list.toSorted((one, other) => one.y - other.y)) {
    const above = grown.filter(({ id }) => bottomOf(before.get(id)!) <= box.y);
    const by = Math.max(0, ...above.map((other) => bottomOf(other) - bottomOf(before.get(other.id)!)));
    if (by > 0) Object.assign(box, { y: box.y + by, pushed: by });
    if (box.height > before.get(box.id)!.height) grown.push(box);
  }
}

/** A placed diagram with some boxes made taller, as a run fills them. Nothing moves up or sideways. */
export function grow(diagram: Diagram, heights: Map<string, number>): Diagram {
  if (diagram.boxes.every(({ id, height }) => (heights.get(id) ?? height) === height)) return diagram;
  const before = new Map(diagram.boxes.map((box) => [box.id, box]));
  const boxes = diagram.boxes.map((box) => ({ ...box, height: heights.get(box.id) ?? box.height }));
  const links = diagram.links.map((link): Diagram['links'][number] => ({ ...link, via: [] }));
  const byId = new Map(boxes.map((box) => [box.id, box]));
  const children = groupBy(boxes, (box) => box.parent);
  const linksIn = groupBy(links, (link) => byId.get(link.target)!.parent);
  const right = flowsRight(boxes[0]);
  const lowest = (list: Box[]): number => list.reduce((most, box) => Math.max(most, bottomOf(box)), 0);

  for (const parent of [...boxes.toReversed(), undefined]) {
    const list = children.get(parent?.id);
    if (!list) continue;
    // Lanes stand beside a graph that flows down, and below one that flows right.
    for (const column of groupBy(list, (box) => !right && box.kind === 'lane').values()) push(column, before);
    const [steps, own] = [list.filter((box) => box.kind !== 'lane'), linksIn.get(parent?.id) ?? []];
    if (right) transpose(steps, own);
    route(steps, own);
    if (right) transpose(steps, own);
    if (parent) parent.height += lowest(list) - lowest(list.map(({ id }) => before.get(id)!));
  }
  makeRoutesAbsolute(links, byId);
  drawWaysBack({ boxes, links });
  return { boxes, links };
}
