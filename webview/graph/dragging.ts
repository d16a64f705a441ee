import type { OnNodeDrag, ReactFlowProps } from '@xyflow/react';
import type { Box, Point } from '../../src/diagram/diagram.ts';
import { inspect, useCanvas, type BoxNode, type LinkEdge } from '../store.ts';
import { boxAt, isStep, useEditing } from './editing-state.ts';
import { move, outermost } from './gestures.ts';
import { destinationIn, isWithin, transfer, type Destination } from './restructure.ts';

/** What the pointer does while its button is down. The inspector then stays as it is, since opening or closing it shifts the graph. */
let press: { selected?: boolean; dragged?: boolean } | undefined;
/** The element that is lit as the target of a drag. */
let lit: Element | undefined;

export const isPressed = (): boolean => press !== undefined;

/** Shows the one selected box in the inspector, or none, once the pointer's button is up. */
export function inspectSelection(): void {
  if (press) return void (press.selected = true);
  const selected = useCanvas.getState().nodes.filter((node) => node.selected);
  if (selected.length <= 1) inspect(selected[0]?.id);
}

function onPress(): void {
  if (press) return;
  press = {};
  const stop = new AbortController();
  const release = (): void => {
    stop.abort();
    const { selected, dragged } = press!;
    press = undefined;
    // To drag a step that is not selected clears the selection, which is not what the hand meant.
    if (selected && dragged) inspect(useCanvas.getState().inspected?.id);
    else if (selected) inspectSelection();
  };
  for (const type of ['pointerup', 'pointercancel', 'contextmenu'])
    addEventListener(type, release, { capture: true, signal: stop.signal });
}

function pointOf(event: Parameters<OnNodeDrag>[0]): Point {
  const { clientX: x, clientY: y } = 'changedTouches' in event ? event.changedTouches[0]! : event;
  return { x, y };
}

/** The list under the pointer, unless that is the grabbed step's own. On a step in it, they go after that step. */
function destinationAt(point: Point, grabbed: Box, dragged: BoxNode[]): Destination | undefined {
  const ids = new Set(dragged.map(({ id }) => id));
  const under = document.elementsFromPoint(point.x, point.y);
  if (!under.some((element) => element.matches('.react-flow__pane'))) return undefined;
  const [deepest] = under
    .flatMap((element) => boxAt(element.closest<HTMLElement>('.react-flow__node')?.dataset.id) ?? [])
    .filter((box) => !isWithin(box, ids))
    .sort((one, other) => other.path.length - one.path.length);
  const holder = deepest?.innerList ? deepest : boxAt(deepest?.parent);
  if (holder?.id === grabbed.parent) return undefined;
  return { ...destinationIn(holder), after: deepest !== holder && isStep(deepest) ? deepest.name : undefined };
}

function showTarget(at: Point, grabbed: Box, to: Destination | undefined): void {
  lit?.removeAttribute('data-drop');
  lit = (to?.holder && document.querySelector(`.react-flow__node[data-id="${CSS.escape(to.holder.id)}"]`)) ?? undefined;
  lit?.setAttribute('data-drop', '');
  const from = boxAt(grabbed.parent);
  const leaves = from && (!to?.holder || isWithin(from, new Set([to.holder.id])));
  const way = leaves ? `Move out of ${destinationIn(from).title}` : `Move into ${to?.title}`;
  useEditing.setState({ dropping: to && { at, words: to.after ? `${way}, after ${to.after}` : way } });
}

/** Only steps of the main list have positions of their own. */
function putBack(nodes: BoxNode[]): void {
  const ids = new Set(nodes.map(({ id }) => id));
  const placed = (node: BoxNode): BoxNode => ({ ...node, position: { x: node.data.box.x, y: node.data.box.y } });
  useCanvas.setState((state) => ({ nodes: state.nodes.map((node) => (ids.has(node.id) ? placed(node) : node)) }));
}

/** What dragging a step does. */
export const dragging: ReactFlowProps<BoxNode, LinkEdge> = {
  selectNodesOnDrag: false,
  nodeDragThreshold: 4,
  onPointerDownCapture: onPress,
  onNodeDragStart: () => void (press &&= { ...press, dragged: true }),
  onNodeDrag(event, { data: { box } }, nodes) {
    const point = pointOf(event);
    showTarget(point, box, destinationAt(point, box, nodes));
  },
  onNodeDragStop(event, { id, data: { box } }, nodes) {
    const point = pointOf(event);
    const to = destinationAt(point, box, nodes);
    showTarget(point, box, undefined);
    if (to) {
      const flow = useEditing.getState().flow!;
      const { x, y, width, height } = flow.getNodesBounds([id]);
      const boxes = outermost(nodes.map((node) => node.id));
      const corners = boxes.map((each) => flow.getNodesBounds([each.id])).map(({ x, y }): [number, number] => [x, y]);
      // A step that is dropped on another finds a free place below it.
      const positions = to.after === undefined ? corners : undefined;
      return void transfer(boxes, { ...to, positions }, { x: x + width / 2, y: y + height / 2 });
    }
    putBack(nodes.filter(({ parentId }) => parentId));
    move(nodes.filter(({ parentId }) => !parentId));
  },
};
