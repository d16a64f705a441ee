import { Position } from '@xyflow/react';
import { START, type Box, type Link } from '../../src/diagram/diagram.ts';
import { flowsRight, portsOf } from '../../src/diagram/direction.ts';
import type { Problem } from '../../src/model/errors.ts';
import { recordOf } from '../../src/model/steps/registry.ts';
import type { BoxNode, LinkEdge } from '../store.ts';
import { isStep } from './editing-state.ts';

export const LANE_TITLES: Record<string, string> = { onFailure: 'On failure', finally: 'Finally', onWait: 'On wait' };
export const LANE_ICONS: Record<string, string> = { onFailure: 'flame', finally: 'check-all', onWait: 'bell' };

/** As in graph.css. */
const HANDLE = 9;

const same = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other);

function nameOf(box: Box): string {
  if (box.kind === 'lane') return LANE_TITLES[box.name]!;
  if (box.kind === 'arm') return `${box.name}, a case, ${box.caption}`;
  return box.kind === 'start' ? box.name : `${box.name}, ${recordOf(box.fields)?.label ?? 'unknown'} step`;
}

/** What is drawn of a box. Paths are left out, since they change when a step above is added or removed. */
const lookOf = (box: Box): unknown => ({ ...box, path: undefined, list: !!box.list, innerList: !!box.innerList });

export function sideOf(box: Box, type: 'source' | 'target'): Position {
  if (type === 'source') return flowsRight(box) ? Position.Right : Position.Bottom;
  return flowsRight(box) ? Position.Left : Position.Top;
}

/** Given the handles' positions, React Flow can draw a node's edges without mounting it. */
function handlesOf(box: Box): BoxNode['handles'] {
  return (['target', 'source'] as const).map((type) => {
    const { x, y } = portsOf(box)[type];
    // A target lies inside its box, so that the arrow touches the border.
    const inside = type === 'target' && (flowsRight(box) ? { x: -0.5 } : { y: -0.5 });
    const corner = { x: x - HANDLE / 2, y: y - HANDLE / 2, ...inside };
    return { type, position: sideOf(box, type), width: HANDLE, height: HANDLE, ...corner };
  });
}

/** A box that has not changed keeps its node, so that it is not drawn again. */
export function nodesFor(boxes: Box[], before: BoxNode[], inspected: string | undefined): BoxNode[] {
  const old = new Map(before.map((node) => [node.id, node]));
  return boxes.map((box) => {
    const node = old.get(box.id);
    if (node && same(lookOf(node.data.box), lookOf(box)) && node.position.x === box.x && node.position.y === box.y) {
      if (!same(node.data.box.path, box.path)) node.data.box = box;
      return node;
    }
    return {
      id: box.id,
      type: box.kind,
      data: { box },
      // A step stays under the pointer that drags it.
      ...(node?.dragging ? { position: node.position, dragging: true } : { position: { x: box.x, y: box.y } }),
      width: box.width,
      height: box.height,
      measured: { width: box.width, height: box.height },
      handles: handlesOf(box),
      parentId: box.parent,
      selected: node?.selected ?? box.id === inspected,
      ariaLabel: nameOf(box),
      deletable: !!box.list,
      ...(isStep(box) ? {} : { draggable: false }),
      ...(box.kind === 'lane' ? { selectable: false, focusable: false } : {}),
    };
  });
}

export function edgesFor(links: Link[], before: LinkEdge[]): LinkEdge[] {
  const old = new Map(before.map((edge) => [edge.id, edge]));
  return links.map((link) => {
    const edge = old.get(link.id);
    if (edge && same(edge.data?.link, link)) return edge;
    const { id, source, target, kind } = link;
    const reason = kind === 'template' ? 'uses the output of' : 'runs after';
    const ariaLabel = kind === 'start' ? `${target} starts at once` : `${target} ${reason} ${source}`;
    const free = kind !== 'start';
    return {
      id,
      source,
      target,
      type: 'link',
      data: { link },
      ariaLabel,
      selectable: free,
      focusable: free,
      deletable: free,
    };
  });
}

/** Each problem goes to the innermost box that holds its place. */
export function problemsByBox(problems: Problem[], boxes: Iterable<Box>): Map<string, Problem[]> {
  const byBox = new Map<string, Problem[]>();
  if (problems.length === 0) return byBox;
  const at = new Map([...boxes].map((box) => [box.path.join('/'), box.id]));
  for (const problem of problems) {
    const enclosing = problem.path.map((_, index) => at.get(problem.path.slice(0, index + 1).join('/')));
    const id = enclosing.findLast(Boolean) ?? START;
    byBox.set(id, [...(byBox.get(id) ?? []), problem]);
  }
  return byBox;
}
