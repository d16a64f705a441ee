import type { ReactFlowProps } from '@xyflow/react';
import type { BoxNode, LinkEdge } from '../store.ts';
import { boxAt } from './editing-state.ts';
import { connect, openPalette, placeAfter, placedAt } from './gestures.ts';
import { isWithin } from './restructure.ts';

/** The edge whose end is being dragged. */
let moving: LinkEdge | undefined;

/** What dragging from a handle, or by the end of an edge, does. */
export const connecting: ReactFlowProps<BoxNode, LinkEdge> = {
  connectionRadius: 40,
  reconnectRadius: 12,
  connectOnClick: false,
  isValidConnection: ({ source, target }) => source !== target,
  onConnect: (ends) => void connect(ends),
  onReconnect: (old, ends) => void connect(ends, old),
  onReconnectStart: (_event, edge) => void (moving = edge),
  // A line dropped anywhere on a step connects to it, and a new one dropped on the canvas asks for a step.
  onConnectEnd(event, { isValid, fromNode, fromHandle }) {
    const old = moving;
    moving = undefined;
    if (isValid || !fromNode) return;
    const { clientX: x, clientY: y } = 'changedTouches' in event ? event.changedTouches[0]! : event;
    const other = document.elementFromPoint(x, y)?.closest<HTMLElement>('[data-step]')?.dataset.step;
    const forward = fromHandle?.type === 'source';
    if (other === undefined || isWithin(boxAt(fromNode.parentId), new Set([other]))) {
      if (forward && !old) openPalette(placedAt(placeAfter(boxAt(fromNode.id)), { x, y }));
    } else if (other !== fromNode.id) {
      void connect(forward ? { source: fromNode.id, target: other } : { source: other, target: fromNode.id }, old);
    } else if (forward && !old) openPalette(placeAfter(boxAt(other)));
  },
};
