import { bottomOf, centreOf, GAP, nearestFree } from './arrange.ts';
import type { Box, Link } from './diagram.ts';
import { cardFor, flowsRight } from './direction.ts';

const CLEARANCE = GAP.x / 2;
const TRACK = 12;
/** A link that passes more boxes than this runs down the outside, which takes no search. */
const FAR = 100;
/** Past this many lines beside one box, further ones may share a track. */
const TRACKS = 8;

/** Binary search: how many of the sorted values are at most `limit`. */
function countUpTo(values: number[], limit: number): number {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (values[middle]! <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Routes the links of one list around the boxes in their way. Links from one step share a track; others keep apart. */
export function route(boxes: Box[], links: Link[]): void {
  const byId = new Map(boxes.map((box) => [box.id, box]));
  const sorted = boxes.toSorted((one, other) => one.y - other.y);
  const tops = sorted.map((box) => box.y);
  let lowest = -Infinity;
  const reaches = sorted.map((box) => (lowest = Math.max(lowest, bottomOf(box))));
  const outside = boxes.reduce((most, box) => Math.max(most, box.x + box.width), 0) + GAP.x;
  const tracks = new Map(boxes.map((box) => [box, new Map<number, Box>()]));
  const ends = links.map((link) => ({ link, from: byId.get(link.source)!, to: byId.get(link.target)! }));

  // The shortest go first, and so run innermost.
  for (const { link, from, to } of ends.sort((one, other) => one.to.y - one.from.y - (other.to.y - other.from.y))) {
    const [top, bottom] = [bottomOf(from) + GAP.y, to.y - GAP.y];
    const [first, end] = [countUpTo(reaches, top), countUpTo(tops, bottom - 1)];
    if (bottom <= top || end <= first) continue;
    let x = outside;
    if (end - first <= FAR) {
      const passed = sorted.slice(first, end).filter((box) => bottomOf(box) > top);
      const spans = passed.flatMap((box): [number, number][] => [
        [box.x - CLEARANCE, box.x + box.width + CLEARANCE],
        ...[...tracks.get(box)!].flatMap(([at, by]): [number, number][] =>
          by === from ? [] : [[at - TRACK, at + TRACK]],
        ),
      ]);
      const straight = [centreOf(from), centreOf(to)].find((at) => nearestFree(at, spans) === at);
      x = straight ?? nearestFree((centreOf(from) + centreOf(to)) / 2, spans);
      for (const box of passed) if (tracks.get(box)!.size < TRACKS) tracks.get(box)!.set(x, from);
    }
    const half = cardFor(flowsRight(from)).height / 2;
    const rows = bottom - top < 4 * half ? [(top + bottom) / 2] : [top + half, bottom - half];
    link.via = rows.map((y) => ({ x, y }));
  }
}

/** A route is relative to its list's parent. This converts it to canvas coordinates, once all parents are placed. */
export function makeRoutesAbsolute(links: Link[], byId: Map<string, Box>): void {
  for (const link of links)
    for (let at = byId.get(link.target)!.parent; at !== undefined; at = byId.get(at)!.parent) {
      const { x, y } = byId.get(at)!;
      link.via = link.via.map((point) => ({ x: point.x + x, y: point.y + y }));
    }
}
