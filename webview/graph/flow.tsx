import { Background, Panel, ReactFlow, useReactFlow, useViewportStore, type ReactFlowProps } from '@xyflow/react';
import { useEffect, useRef, type KeyboardEvent, type ReactNode } from 'react';
import { Button } from '../controls.tsx';
import { edit } from '../document.ts';
import { inspect, useCanvas, type BoxNode, type LinkEdge } from '../store.ts';
import { edgeTypes } from './edges.tsx';
import { addAfter, connect, move, remove } from './gestures.ts';
import { nodeTypes } from './nodes.tsx';

const FIT = { maxZoom: 1, padding: '32px' } as const;
const MARGIN = 24;
/** Past this many boxes, only those in view are in the page. */
const MANY = 150;

const settings: ReactFlowProps<BoxNode, LinkEdge> = {
  nodeTypes,
  edgeTypes,
  fitView: true,
  fitViewOptions: FIT,
  minZoom: 0.1,
  panOnScroll: true,
  zoomOnDoubleClick: false,
  selectNodesOnDrag: false,
  nodeDragThreshold: 4,
  connectionRadius: 40,
  onNodesChange(changes) {
    useCanvas.setState(({ nodes }) => ({ nodes: changes.applyTo(nodes) }));
    if (changes.getByType('select').length === 0) return;
    const selected = useCanvas.getState().nodes.filter((node) => node.selected);
    if (selected.length <= 1) inspect(selected[0]?.id);
  },
  onEdgesChange: (changes) => useCanvas.setState(({ edges }) => ({ edges: changes.applyTo(edges) })),
  onNodeDragStop: (_event, _node, nodes) => move(nodes),
  onConnect: connect,
  isValidConnection: ({ source, target }) => source !== target,
  // A line dropped anywhere on a step connects to it, and one dropped on the canvas asks for a new step.
  onConnectEnd({ target }, { isValid, fromNode, fromHandle }) {
    if (isValid || !fromNode || !(target instanceof Element)) return;
    const other = target.closest<HTMLElement>('[data-step]')?.dataset.step;
    const forward = fromHandle?.type === 'source';
    if (other === undefined || other === fromNode.parentId) {
      if (forward) addAfter(fromNode.id);
    } else if (other !== fromNode.id) {
      connect(forward ? { source: fromNode.id, target: other } : { source: other, target: fromNode.id });
    }
  },
  // The text is the only state: things leave the canvas when they have left the file.
  onBeforeDelete({ nodes, edges }) {
    remove(
      nodes.map(({ id }) => id),
      edges,
    );
    return Promise.resolve(false);
  },
};

const DELETE_KEYS = ['Delete', 'Backspace'];

/** React Flow moves the selected nodes while an arrow key is down. */
function onKeyUp({ key }: KeyboardEvent): void {
  if (!key.startsWith('Arrow')) return;
  const moved = useCanvas
    .getState()
    .nodes.filter(({ position: { x, y }, data: { box } }) => x !== box.x || y !== box.y);
  if (moved.length > 0) move(moved);
}

/** Keeps the middle of the view as the inspector opens and closes, and pans just enough to show the inspected box. */
function useInspectedInView(): void {
  const flow = useReactFlow();
  const id = useCanvas((state) => state.inspected?.id);
  const width = useViewportStore((state) => state.width);
  const height = useViewportStore((state) => state.height);
  const widthBefore = useRef(0);
  useEffect(() => {
    const grown = widthBefore.current && width - widthBefore.current;
    widthBefore.current = width;
    const view = flow.getViewport();
    if (grown) {
      // Only empty room is given up: no box is pushed out at the far side.
      const all = flow.getNodesBounds(flow.getNodes());
      const left = view.x + all.x * view.zoom;
      const room = Math.max(0, (grown < 0 ? left : width - left - all.width * view.zoom) - MARGIN);
      void flow.setViewport({ ...view, x: view.x + Math.sign(grown) * Math.min(Math.abs(grown) / 2, room) });
    }
    if (id === undefined || !flow.getNode(id)) return;
    const box = flow.getNodesBounds([id]);
    const { x, y, zoom } = flow.getViewport();
    const pan = (at: number, start: number, size: number, room: number): number =>
      Math.max(MARGIN - start * zoom, Math.min(at, room - MARGIN - (start + size) * zoom));
    void flow.setViewport({ x: pan(x, box.x, box.width, width), y: pan(y, box.y, box.height, height), zoom });
  }, [flow, id, width, height]);
}

function ViewTools(): ReactNode {
  const flow = useReactFlow();
  const untidy = useCanvas((state) => state.dragged && state.phase === 'ready');
  useInspectedInView();
  return (
    <Panel position="bottom-left" className="view-tools">
      <Button look="icon" icon="zoom-in" label="Zoom in" onClick={() => void flow.zoomIn()} />
      <Button look="icon" icon="zoom-out" label="Zoom out" onClick={() => void flow.zoomOut()} />
      <Button look="icon" icon="screen-full" label="Fit to view" onClick={() => void flow.fitView(FIT)} />
      <Button
        look="icon"
        icon="wand"
        label="Tidy up"
        disabled={!untidy}
        onClick={() => void edit({ kind: 'clearLayout' })}
      />
    </Panel>
  );
}

export function Flow(): ReactNode {
  const nodes = useCanvas((state) => state.nodes);
  const edges = useCanvas((state) => state.edges);
  const editable = useCanvas((state) => state.phase === 'ready');
  return (
    <ReactFlow
      {...settings}
      aria-label="Workflow graph"
      className={editable ? undefined : 'stale'}
      nodes={nodes}
      edges={edges}
      nodesDraggable={editable}
      nodesConnectable={editable}
      deleteKeyCode={editable ? DELETE_KEYS : null}
      onlyRenderVisibleElements={nodes.length > MANY}
      onKeyUp={onKeyUp}
    >
      <Background gap={20} size={1.2} />
      <ViewTools />
    </ReactFlow>
  );
}
