import { CARD, type Point } from '../../src/diagram/diagram.ts';

const ARROW = 6;

/** Curves that leave and reach each point going down, run straight past the rows between, and end at the arrow. */
export function linkPath(from: Point, via: Point[], to: Point): string {
  const rows = via.flatMap(({ x, y }) => [-1, 1].map((side) => ({ x, y: y + (side * CARD.height) / 2 })));
  const points = [from, ...rows, { x: to.x, y: to.y - ARROW }];
  const curves = points.slice(1).map(({ x, y }, index) => {
    const last = points[index]!;
    const pull = Math.max((y - last.y) * 0.7, Math.min(Math.abs(x - last.x) / 6, 36), y < last.y - 24 ? 80 : 0);
    return `C${last.x},${last.y + pull} ${x},${y - pull} ${x},${y}`;
  });
  return `M${from.x},${from.y}${curves.join('')}`;
}

export function arrowAt({ x, y }: Point): string {
  return `M${x},${y}l-4,${-ARROW}h8z`;
}
