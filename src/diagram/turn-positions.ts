import type { JsonObject } from '../model/json.ts';
import type { Direction } from '../model/workflow/workflow.ts';
import { GAP } from './arrange.ts';
import { diagramOf, type Box, type Point } from './diagram.ts';
import { cardFor } from './direction.ts';
import { layOut } from './layout.ts';

type Positions = Record<string, [x: number, y: number]>;

function tidyPlaces(workflow: JsonObject): Map<string, Box> {
  const diagram = diagramOf(workflow);
  layOut(diagram, undefined);
  return new Map(diagram.boxes.filter(({ list, parent }) => list && !parent).map((box) => [box.name, box]));
}

/** From one step to the next, on the canvas. */
function pitchOf(right: boolean): Point {
  const { width, height } = cardFor(right);
  return right ? { x: height + GAP.y, y: width + GAP.x } : { x: width + GAP.x, y: height + GAP.y };
}

/**
 * Where dragged steps go when a graph turns to `direction`. Each stays as many steps along and across the flow from its
 * tidy place as it was.
 */
export function turnPositions(workflow: JsonObject, dragged: Positions, direction: Direction): Positions {
  const [before, after] = [tidyPlaces(workflow), tidyPlaces({ ...workflow, direction })];
  const [from, to] = [pitchOf(direction !== 'right'), pitchOf(direction === 'right')];
  const entries = Object.entries(dragged).map(([name, [x, y]]): [string, [number, number]] => {
    const [old, tidy] = [before.get(name)!, after.get(name)!];
    return [name, [tidy.x + ((y - old.y) / from.y) * to.x, tidy.y + ((x - old.x) / from.x) * to.y]];
  });
  return Object.fromEntries(entries);
}
