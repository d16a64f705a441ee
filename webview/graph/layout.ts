import { coordGreedy, decrossTwoLayer, graph, layeringLongestPath, sugiyama, twolayerAgg } from 'd3-dag';
import { member, type Json } from '../../src/model/json.ts';
import { CARD, type Box, type Diagram, type Link, type Point } from './diagram.ts';

const GAP = { x: 36, y: 52 };
const PADDING = 24;
const LANE_HEADER = 36;
/** Past this many boxes in one list, the operators that give the straightest edges take too long. */
const SMALL = 60;

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string | undefined): Map<string | undefined, Item[]> {
  const groups = new Map<string | undefined, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key)!).push(item);
  }
  return groups;
}

/** Places the boxes of one list from the top down, with their corner at 0, 0. */
function arrange(boxes: Box[], links: Link[]): { width: number; height: number } {
  if (boxes.length === 0) return { width: CARD.width, height: 0 };
  const dag = graph<Box, Link>();
  const nodes = new Map(boxes.map((box) => [box.id, dag.node(box)]));
  for (const link of links) dag.link(nodes.get(link.source)!, nodes.get(link.target)!, link);
  const base = sugiyama()
    .nodeSize(({ data }: { data: Box }) => [data.width, data.height] as const)
    .gap([GAP.x, GAP.y]);
  const size =
    boxes.length <= SMALL
      ? base(dag)
      : base
          .layering(layeringLongestPath())
          .decross(decrossTwoLayer().order(twolayerAgg()).passes(4))
          .coord(coordGreedy())(dag);
  // Of a layout and its mirror image, take the one that reads from left to right in the file's order.
  const lean = [...nodes.values()].reduce((sum, node, index, all) => {
    const before = all[index - 1];
    return before?.y === node.y ? sum + Math.sign(node.x - before.x) : sum;
  }, 0);
  const across = (x: number): number => (lean < 0 ? size.width - x : x);
  for (const { data: box, x, y } of nodes.values())
    Object.assign(box, { x: Math.round(across(x) - box.width / 2), y: Math.round(y - box.height / 2) });
  for (const { data: link, points } of dag.links())
    link.via = points.slice(1, -1).map(([x, y]) => ({ x: across(x), y }));
  return size;
}

function shift(points: Point[], by: Point): void {
  for (const point of points) Object.assign(point, { x: point.x + by.x, y: point.y + by.y });
}

/** Places every box, in place. `dragged` is the file's `layout` map, which overrules the steps of the main list. */
export function layOut({ boxes, links }: Diagram, dragged: Json | undefined): void {
  const byId = new Map(boxes.map((box) => [box.id, box]));
  const children = groupBy(boxes, (box) => box.parent);
  const linksIn = groupBy(links, (link) => byId.get(link.target)!.parent);
  const bendsIn = (holder?: string): Point[] => (linksIn.get(holder) ?? []).flatMap((link) => link.via);

  for (const box of boxes.toReversed()) {
    if (box.kind !== 'container' && box.kind !== 'lane') continue;
    const inner = children.get(box.id) ?? [];
    const { width, height } = arrange(inner, linksIn.get(box.id) ?? []);
    const top = (box.kind === 'lane' ? LANE_HEADER : CARD.height) + PADDING;
    shift([...inner, ...bendsIn(box.id)], { x: PADDING, y: top });
    Object.assign(box, { width: width + 2 * PADDING, height: top + height + PADDING });
  }

  const top = children.get(undefined)!;
  const main = top.filter((box) => box.kind !== 'lane');
  const corner = { x: arrange(main, linksIn.get(undefined) ?? []).width + 2 * GAP.x, y: 0 };
  for (const lane of top.filter((box) => box.kind === 'lane')) {
    Object.assign(lane, corner);
    corner.y += lane.height + GAP.y;
  }
  // The start stays where it is as the graph grows to either side.
  shift([...top, ...bendsIn()], { x: -main[0]!.x, y: 0 });

  const moved = new Set<string>();
  for (const box of main) {
    const at = box.list && member(dragged, box.name);
    if (!Array.isArray(at) || typeof at[0] !== 'number' || typeof at[1] !== 'number') continue;
    Object.assign(box, { x: at[0], y: at[1] });
    moved.add(box.id);
  }
  for (const link of links) {
    if (moved.has(link.source) || moved.has(link.target)) link.via = [];
    for (let at = byId.get(link.target)!.parent; at !== undefined; at = byId.get(at)!.parent)
      shift(link.via, byId.get(at)!);
  }
}
