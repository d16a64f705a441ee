import { groupBy } from './arrange.ts';
import { CARD, isRepeat, type Box, type Diagram, type Point } from './diagram.ts';
import { flowsRight, portsOf } from './direction.ts';
import { REPEAT } from './holders.ts';

const RADIUS = 8;
export const ARROW = 6;

export function arrowAt({ x, y }: Point, right: boolean): string {
  return right ? `M${x},${y}l${-ARROW},-4v8z` : `M${x},${y}l-4,${-ARROW}h8z`;
}

/** Level and upright lines through the points, with round corners. */
function through(points: Point[]): string {
  const near = (corner: Point, other: Point): string =>
    `${corner.x + Math.sign(other.x - corner.x) * RADIUS},${corner.y + Math.sign(other.y - corner.y) * RADIUS}`;
  const parts = points.map((point, index) => {
    const [before, next, at] = [points[index - 1], points[index + 1], `${point.x},${point.y}`];
    return !before ? `M${at}` : !next ? `L${at}` : `L${near(point, before)}Q${at} ${near(point, next)}`;
  });
  return parts.join('');
}

function portAt(box: Box, type: 'source' | 'target'): Point {
  const { x, y } = portsOf(box)[type];
  return { x: box.x + x, y: box.y + y };
}

function wayBackOf(repeat: Box, firsts: Point[], lasts: Point[]): Box['wayBack'] {
  const right = flowsRight(repeat);
  const { track } = REPEAT;
  const [top, floor, far] = [CARD.height + track, repeat.height - REPEAT.floor, repeat.width - track];
  // The two halves meet on the left side, just above the floor.
  const joint = { x: track, y: floor - 2 * RADIUS };
  const out = lasts.map((from) => {
    const down = right
      ? [
          { x: far, y: from.y },
          { x: far, y: floor },
        ]
      : [{ x: from.x, y: floor }];
    return [from, ...down, { x: track, y: floor }, joint];
  });
  const back = firsts.map(({ x, y }) =>
    right
      ? [joint, { x: track, y }, { x: x - ARROW, y }]
      : [joint, { x: track, y: top }, { x, y: top }, { x, y: y - ARROW }],
  );
  return { line: [...out, ...back].map(through).join(''), arrows: firsts.map((at) => arrowAt(at, right)).join('') };
}

/** Gives each repeat of a placed diagram its way back, in place: from the steps that end a round to those that begin one. */
export function drawWaysBack({ boxes, links }: Diagram): void {
  const repeats = boxes.filter(isRepeat);
  if (repeats.length === 0) return;
  const children = groupBy(boxes, (box) => box.parent);
  const [sources, targets] = [new Set(links.map(({ source }) => source)), new Set(links.map(({ target }) => target))];
  for (const repeat of repeats) {
    const inner = children.get(repeat.id) ?? [];
    const firsts = inner.filter(({ id }) => !targets.has(id)).map((box) => portAt(box, 'target'));
    const lasts = inner.filter(({ id }) => !sources.has(id)).map((box) => portAt(box, 'source'));
    repeat.wayBack = wayBackOf(repeat, firsts, lasts);
  }
}
