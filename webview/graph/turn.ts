import { START } from '../../src/diagram/diagram.ts';
import { flowsRight } from '../../src/diagram/direction.ts';
import { edit, editsMade } from '../document.ts';
import { drawnWorkflow } from '../drawn-workflow.ts';
import { notify, useCanvas } from '../store.ts';
import { worker } from '../worker-calls.ts';
import { allSteps, boxAt, say } from './editing-state.ts';

export const useFlowsRight = (): boolean => useCanvas((state) => flowsRight(state.boxes.get(START)));

/** What turning the graph would do. */
export const turnLabel = (right: boolean): string => (right ? 'Flow top to bottom' : 'Flow left to right');

async function turnGraph(): Promise<void> {
  await editsMade();
  const direction = flowsRight(boxAt(START)) ? 'down' : 'right';
  const dragged = allSteps().flatMap(({ pinned, name, x, y, pushed = 0 }): [string, [number, number]][] =>
    pinned ? [[name, [x, y - pushed]]] : [],
  );
  const positions = await (await worker()).turnPositions(drawnWorkflow(), Object.fromEntries(dragged), direction);
  const made = await edit({
    kind: 'batch',
    intents: [
      { kind: 'setField', path: ['direction'], value: direction === 'down' ? undefined : direction },
      { kind: 'moveSteps', positions },
    ],
  });
  if (made) say(`The graph flows ${direction}.`);
}

/** Makes the graph flow the other way, with its dragged steps, as one edit. */
export const turn = (): void => void turnGraph().catch(notify);
