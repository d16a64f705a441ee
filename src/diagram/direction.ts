import { CARD, NARROW_CARD, type Box, type Link, type Point } from './diagram.ts';

// Layout and routing are written for a graph that flows down. One that flows right goes through them transposed, which
// is mirrored in the diagonal, and is transposed back afterwards.

export const flowsRight = (box: Box | undefined): boolean => box?.port !== undefined;

/** The size of a plain card as the layout sees it. */
export function cardFor(right: boolean): typeof CARD {
  return right ? { width: NARROW_CARD.height, height: NARROW_CARD.width } : CARD;
}

export const transposed = ({ x, y }: Point): Point => ({ x: y, y: x });

/** In place. Doing it twice changes nothing. */
export function transpose(boxes: Box[], links: Link[]): void {
  for (const box of boxes) Object.assign(box, transposed(box), { width: box.height, height: box.width });
  for (const link of links) link.via = link.via.map(transposed);
}

/** Where links reach a box and where they leave it, from its own corner. */
export function portsOf({ port, width, height }: Box): { target: Point; source: Point } {
  return port === undefined
    ? { target: { x: width / 2, y: 0 }, source: { x: width / 2, y: height } }
    : { target: { x: 0, y: port }, source: { x: width, y: port } };
}
