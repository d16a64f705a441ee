import type { Point } from '../../src/diagram/diagram.ts';
import { cardFor, transposed } from '../../src/diagram/direction.ts';
import { ARROW } from '../../src/diagram/way-back.ts';

/** Curves that leave and reach each point along the flow, run straight past the rows between, and end at the arrow. */
export function linkPath(from: Point, via: Point[], to: Point, right: boolean): string {
  const [start, end, ...passed] = [from, to, ...via].map((point) => (right ? transposed(point) : point));
  const at = (x: number, y: number): string => (right ? `${y},${x}` : `${x},${y}`);
  const half = cardFor(right).height / 2;
  const rows = passed.flatMap(({ x, y }) => [-half, half].map((side) => ({ x, y: y + side })));
  const points = [start!, ...rows, { x: end!.x, y: end!.y - ARROW }];
  const curves = points.slice(1).map(({ x, y }, index) => {
    const last = points[index]!;
    const pull = Math.max((y - last.y) * 0.7, Math.min(Math.abs(x - last.x) / 6, 36), y < last.y - 24 ? 80 : 0);
    return `C${at(last.x, last.y + pull)} ${at(x, y - pull)} ${at(x, y)}`;
  });
  return `M${from.x},${from.y}${curves.join('')}`;
}
