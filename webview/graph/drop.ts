import { useCanvas, type Place } from '../store.ts';
import { holdsBoxes, START, type Point } from '../../src/diagram/diagram.ts';
import { boxAt } from './editing-state.ts';
import { placeAfter, placeAtStart, placeBetween, placedAt, placeInside } from './gestures.ts';

/** Where a step that is dropped at a point of the page goes, and the element to light up for it. */
export function dropAt(point: Point): { place: Place; element?: Element } | undefined {
  const under = document.elementsFromPoint(point.x, point.y);
  if (!under.some((element) => element.matches('.stage'))) return undefined;
  const closest = (selector: string): HTMLElement | undefined =>
    under.map((element) => element.closest<HTMLElement>(selector)).find(Boolean) ?? undefined;
  const [node, line] = [closest('.react-flow__node'), closest('.react-flow__edge')];
  const box = boxAt(node?.dataset.id);
  const edge = useCanvas.getState().edges.find(({ id, source }) => id === line?.dataset.id && source !== START);

  if (box?.kind === 'step') return { place: placeAfter(box), element: node };
  if (edge) return { place: placeBetween(edge), element: line };
  if (box && holdsBoxes(box)) return { place: placeInside(box), element: node };
  return box ? { place: placeAtStart(), element: node } : { place: placedAt(placeAtStart(), point) };
}
