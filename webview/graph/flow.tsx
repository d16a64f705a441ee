import { Background, ReactFlow, useReactFlow, useViewportStore, type ReactFlowProps } from '@xyflow/react';
import { useEffect, useRef, useState, type ReactNode } from 'react';
import { flowsRight } from '../../src/diagram/direction.ts';
import { stepKeyOf } from '../../src/model/run/keys.ts';
import { boxContaining } from '../run/follow.ts';
import { useRun } from '../run/run-store.ts';
import { useCanvas, type BoxNode, type LinkEdge } from '../store.ts';
import { FIT } from './actions.ts';
import { connecting } from './connecting.ts';
import { wasClicked } from './double-click.ts';
import { dragging, inspectSelection, isPressed } from './dragging.ts';
import { edgeTypes } from './edges.tsx';
import { boxAt, useEditing } from './editing-state.ts';
import { nodeTypes } from './nodes.tsx';
import { RenameBox } from './rename-box.tsx';
import { useFlowsRight } from './turn.ts';
import { ViewTools } from './view-tools.tsx';

const NODE_HELP = 'Arrow keys go along the graph. Press Enter to edit, A to add a step, or ? for all the keys.';
const MARGIN = 48;
/** Past this many boxes, only those in view are rendered. */
const MANY = 150;
/** A graph that is longer than this would be too small to read if it were shown whole, so it opens at its top. */
const LONG = 1800;
const HEAD = 800;
/** A graph that flows right opens no smaller than this, at its start. */
const READABLE_ZOOM = 0.7;

function firstView(nodes: BoxNode[]): ReactFlowProps['fitViewOptions'] {
  if (flowsRight(nodes[0]?.data.box)) {
    const room = (document.querySelector('.stage')?.clientWidth ?? innerWidth) / READABLE_ZOOM - 2 * MARGIN;
    const head = nodes.filter(({ parentId, data: { box } }) => !parentId && box.x + box.width < room);
    return { ...FIT, nodes: head };
  }
  if (nodes.every(({ position }) => position.y < LONG)) {
    if (!nodes.some(({ data }) => data.box.hasStepDetail)) return FIT;
    // A run makes the graph longer, so the spare room is left below it.
    const spare = innerHeight - 2 * MARGIN - Math.max(...nodes.map(({ data: { box } }) => box.y + box.height));
    return { ...FIT, padding: { x: FIT.padding.x, top: FIT.padding.y, bottom: `${Math.max(MARGIN, spare)}px` } };
  }
  return { ...FIT, nodes: nodes.filter(({ parentId, position }) => !parentId && position.y < HEAD) };
}

const settings: ReactFlowProps<BoxNode, LinkEdge> = {
  ...connecting,
  ...dragging,
  nodeTypes,
  edgeTypes,
  fitView: true,
  minZoom: 0.1,
  panOnScroll: true,
  zoomOnDoubleClick: false,
  deleteKeyCode: null,
  ariaLabelConfig: {
    'node.a11yDescription.default': NODE_HELP,
    'node.a11yDescription.keyboardDisabled': NODE_HELP,
    'edge.a11yDescription.default': 'Press B to insert a step, R to reconnect or Delete to disconnect.',
  },
  onInit: (flow) => useEditing.setState({ flow }),
  onNodesChange(changes) {
    useCanvas.setState(({ nodes }) => ({ nodes: changes.applyTo(nodes) }));
    if (changes.getByType('select').length > 0) inspectSelection();
  },
  onEdgesChange: (changes) => useCanvas.setState(({ edges }) => ({ edges: changes.applyTo(edges) })),
};

/**
 * Keeps the middle of the view as the inspector opens and closes, and pans just enough to show the inspected box. A box
 * that was clicked stays under the pointer, unless it is cut off.
 */
function useInspectedInView(): void {
  const flow = useReactFlow();
  const id = useCanvas((state) => state.inspected?.id);
  const width = useViewportStore((state) => state.width);
  const height = useViewportStore((state) => state.height);
  const widthBefore = useRef(0);
  const openedByClick = useRef(false);
  useEffect(() => {
    const grown = widthBefore.current && width - widthBefore.current;
    widthBefore.current = width;
    if (grown < 0) openedByClick.current = wasClicked(id);
    if (isPressed()) return;
    const view = flow.getViewport();
    if (grown && !openedByClick.current) {
      // Pan only into empty space, so that no box is pushed out at the far side.
      const all = flow.getNodesBounds(flow.getNodes());
      const left = view.x + all.x * view.zoom;
      const room = Math.max(0, (grown < 0 ? left : width - left - all.width * view.zoom) - MARGIN);
      void flow.setViewport({ ...view, x: view.x + Math.sign(grown) * Math.min(Math.abs(grown) / 2, room) });
    }
    if (id === undefined || !flow.getNode(id)) return;
    const box = flow.getNodesBounds([id]);
    const { x, y, zoom } = flow.getViewport();
    const pan = (at: number, start: number, size: number, room: number): number =>
      wasClicked(id) && at + start * zoom >= 0 && at + (start + size) * zoom <= room
        ? at
        : Math.max(MARGIN - start * zoom, Math.min(at, room - MARGIN - (start + size) * zoom));
    // What was clicked inside a tall box must stay under the pointer.
    const stays =
      boxAt(id)?.hasStepDetail && y + box.y * zoom < height - MARGIN && y + (box.y + box.height) * zoom > MARGIN;
    void flow.setViewport({
      x: pan(x, box.x, box.width, width),
      y: stays ? y : pan(y, box.y, box.height, height),
      zoom,
    });
  }, [flow, id, width, height]);
}

/**
 * A question or the panel takes its room from the graph's foot, and must not push out the step that waits. The graph
 * comes down again as the room returns, unless it was panned meanwhile.
 */
function useWaitingInView(): void {
  const flow = useReactFlow();
  const height = useViewportStore((state) => state.height);
  const heightBefore = useRef(0);
  const lifted = useRef({ by: 0, to: 0 });
  useEffect(() => {
    const before = heightBefore.current;
    heightBefore.current = height;
    if (useCanvas.getState().inspected || isPressed()) return;
    const view = flow.getViewport();
    const soFar = view.y === lifted.current.to ? lifted.current.by : 0;
    const lift = (by: number): void => {
      lifted.current = { by: soFar + by, to: view.y - by };
      void flow.setViewport({ ...view, y: view.y - by });
    };
    if (height > before && soFar > 0) lift(-Math.min(soFar, height - before));
    const [question] = useRun.getState().questions;
    if (!question || height >= before) return;
    const box = flow.getNodesBounds([boxContaining(stepKeyOf(question.key))]);
    const top = view.y + box.y * view.zoom;
    const cut = top + box.height * view.zoom - height;
    if (cut > 0 && top <= before) lift(Math.min(cut + MARGIN, Math.max(0, top - MARGIN / 2)));
  }, [flow, height]);
}

/** A graph that has turned, by a key, an undo or its text, is shown as if it had just been opened. */
function useTurnedInView(): void {
  const flow = useReactFlow();
  const right = useFlowsRight();
  const before = useRef(right);
  useEffect(() => {
    if (before.current !== right) void flow.fitView(firstView(useCanvas.getState().nodes));
    before.current = right;
  }, [flow, right]);
}

function Overlays(): ReactNode {
  const renaming = useEditing((state) => state.renaming);
  useInspectedInView();
  useWaitingInView();
  useTurnedInView();
  return (
    <>
      <ViewTools />
      {renaming !== undefined && <RenameBox key={renaming} id={renaming} />}
    </>
  );
}

export function Flow(): ReactNode {
  const nodes = useCanvas((state) => state.nodes);
  const edges = useCanvas((state) => state.edges);
  const editable = useCanvas((state) => state.phase === 'ready');
  const right = useFlowsRight();
  const [view] = useState(() => firstView(nodes));
  return (
    <ReactFlow
      {...settings}
      fitViewOptions={view}
      aria-label="Workflow graph"
      className={editable ? undefined : 'stale'}
      data-direction={right ? 'right' : 'down'}
      nodes={nodes}
      edges={edges}
      nodesDraggable={editable}
      nodesConnectable={editable}
      edgesReconnectable={editable}
      onlyRenderVisibleElements={nodes.length > MANY}
    >
      <Background gap={20} size={1.2} />
      <Overlays />
    </ReactFlow>
  );
}
