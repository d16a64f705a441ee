import type { Box, Link } from './diagram.ts';

export const GAP = { x: 36, y: 52 };

/** How far from its left side links meet a box. */
export const portOf = (box: Box): number => box.port ?? box.width / 2;
export const centreOf = (box: Box): number => box.x + portOf(box);
export const bottomOf = (box: Box): number => box.y + box.height;

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    (groups.get(key) ?? groups.set(key, []).get(key)!).push(item);
  }
  return groups;
}

/** Each box's row is the one below the lowest that it waits for. A cycle is cut at its first step in the file. */
function rowsOf(boxes: Box[], into: Map<string, Link[]>, outOf: Map<string, Link[]>): Map<string, number> {
  const rows = new Map<string, number>();
  const waiting = new Map(boxes.map(({ id }) => [id, into.get(id)?.length ?? 0]));
  let lowest = -1;
  for (const first of [...boxes.filter(({ id }) => !into.has(id)), ...boxes]) {
    const ready = rows.has(first.id) ? [] : [first.id];
    for (const id of ready) {
      const above = into.get(id)?.reduce((most, { source }) => Math.max(most, rows.get(source) ?? lowest), -1);
      rows.set(id, (above ?? -1) + 1);
      lowest = Math.max(lowest, rows.get(id)!);
      for (const { target } of outOf.get(id) ?? []) {
        waiting.set(target, waiting.get(target)! - 1);
        if (waiting.get(target) === 0 && !rows.has(target)) ready.push(target);
      }
    }
  }
  return rows;
}

/** Removes overlaps in a row with the least movement: boxes that touch form a group, and share the move evenly. */
function removeOverlaps(row: Box[]): void {
  const groups: { count: number; width: number; sum: number }[] = [];
  for (const box of row.sort((one, other) => centreOf(one) - centreOf(other))) {
    let group = { count: 1, width: box.width + GAP.x, sum: box.x };
    for (
      let last = groups.at(-1);
      last && last.sum / last.count + last.width > group.sum / group.count;
      last = groups.at(-1)
    ) {
      const sum = last.sum + group.sum - group.count * last.width;
      group = { count: last.count + group.count, width: last.width + group.width, sum };
      groups.pop();
    }
    groups.push(group);
  }
  let index = 0;
  for (const { count, sum } of groups) {
    let x = Math.round(sum / count);
    for (const box of row.slice(index, (index += count))) {
      box.x = x;
      x += box.width + GAP.x;
    }
  }
}

/**
 * Places the boxes of one list in rows, each midway under what it follows. A link that only skips ahead is ignored,
 * so a chain is straight whatever its templates name.
 */
export function arrange(boxes: Box[], links: Link[]): void {
  const byId = new Map(boxes.map((box) => [box.id, box]));
  const into = groupBy(links, (link) => link.target);
  const outOf = groupBy(links, (link) => link.source);
  const rows = rowsOf(boxes, into, outOf);
  const span = ({ source, target }: Link): number => rows.get(target)! - rows.get(source)!;
  const goesOn = new Set(links.filter((link) => span(link) === 1).map((link) => link.source));
  const leads = (link: Link): boolean => span(link) === 1 || (span(link) > 1 && !goesOn.has(link.source));

  let y = 0;
  for (const [, row] of [...groupBy(boxes, ({ id }) => rows.get(id)!)].sort(([one], [other]) => one - other)) {
    for (const box of row) {
      const centres = (into.get(box.id) ?? []).filter(leads).map(({ source }) => centreOf(byId.get(source)!));
      centres.sort((one, other) => one - other);
      Object.assign(box, { x: ((centres[0] ?? 0) + (centres.at(-1) ?? 0)) / 2 - portOf(box), y });
    }
    removeOverlaps(row);
    y += row.reduce((most, box) => Math.max(most, box.height), 0) + GAP.y;
  }
}

/** The place nearest to `wanted` that is inside none of the spans and not below `least`. Of two, the right one. */
export function nearestFree(wanted: number, spans: [number, number][], least = -Infinity): number {
  let [from, to] = [-Infinity, -Infinity];
  for (const [start, end] of spans.sort(([one], [other]) => one - other)) {
    if (start < to) to = Math.max(to, end);
    else if (start < wanted) [from, to] = [start, end];
    else break;
  }
  if (to <= wanted) return wanted;
  return from >= least && wanted - from < to - wanted ? from : to;
}
