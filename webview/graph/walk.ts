import { START, type Box, type Point } from '../../src/diagram/diagram.ts';
import { flowsRight, portsOf, transposed } from '../../src/diagram/direction.ts';
import { useCanvas } from '../store.ts';
import { allSteps, boxAt, boxesIn, isArm, isStep } from './editing-state.ts';

/** Where links reach a box, as if the graph flowed down. */
function centreOf(box: Box): Point {
  const { x, y } = portsOf(box).target;
  const centre = { x: box.x + x, y: box.y + y };
  for (let parent = boxAt(box.parent); parent; parent = boxAt(parent.parent)) {
    centre.x += parent.x;
    centre.y += parent.y;
  }
  return flowsRight(box) ? transposed(centre) : centre;
}

/**
 * The box that an arrow key leads to. The keys along the flow follow connections, into and out of containers; those
 * across it go by position.
 */
export function neighbourOf(box: Box | undefined, arrow: Point): Box | undefined {
  if (!box) return boxAt(START);
  const way = flowsRight(box) ? transposed(arrow) : arrow;
  const from = centreOf(box);
  const nearest = (boxes: Box[]): Box | undefined => {
    const costs = boxes.map(centreOf).map(({ x, y }) => Math.abs(x - from.x) + 4 * Math.abs(y - from.y));
    return boxes[costs.indexOf(Math.min(...costs))];
  };
  const beside = isArm(box) ? boxesIn(box.parent!) : allSteps();
  if (way.x !== 0) return nearest(beside.filter((other) => (centreOf(other).x - from.x) * way.x > 1));

  const { edges } = useCanvas.getState();
  if (way.y < 0) {
    const parent = boxAt(box.parent);
    const above = edges.filter(({ target }) => target === box.id).map(({ source }) => boxAt(source)!);
    return nearest(above) ?? (isStep(parent) || isArm(parent) ? parent : boxAt(START));
  }
  const below = (at: Box | undefined): Box | undefined =>
    at &&
    (nearest(edges.filter(({ source }) => source === at.id).map(({ target }) => boxAt(target)!)) ??
      below(boxAt(at.parent)));
  return boxesIn(box.id)[0] ?? below(box);
}
