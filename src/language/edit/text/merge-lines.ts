import { diffArrays } from 'diff';

/** Past this many changed lines a text counts as rewritten, which bounds the cost of comparing. */
const MAX_CHANGES = 1000;

export type Side = 'mine' | 'theirs';

/** One side puts `lines` in the place of the base's lines from `start` up to `end`. */
type Hunk = { side: Side; start: number; end: number; lines: string[] };

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function hunksOf(side: Side, base: string[], text: string): Hunk[] {
  const lines = linesOf(text);
  const changes = diffArrays(base, lines, { maxEditLength: MAX_CHANGES });
  if (!changes) return [{ side, start: 0, end: base.length, lines }];
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of changes) {
    if ((added || removed) && hunks.at(-1)?.end !== at) hunks.push({ side, start: at, end: at, lines: [] });
    if (added) hunks.at(-1)!.lines = value;
    else at += value.length;
    if (removed) hunks.at(-1)!.end = at;
  }
  return hunks;
}

/**
 * Makes both sides' changes to `base`. Where they change the same lines differently, or add lines at the same place,
 * `winner` has its way, and `conflicts` lists what each side has there.
 */
export function mergeLines(
  base: string,
  texts: Record<Side, string>,
  winner: Side,
): { text: string; conflicts: Record<Side, string>[] } {
  const lines = linesOf(base);
  const hunks = [...hunksOf('mine', lines, texts.mine), ...hunksOf('theirs', lines, texts.theirs)];
  const regions: { start: number; end: number; hunks: Hunk[] }[] = [];
  for (const hunk of hunks.sort((one, other) => one.start - other.start || one.end - other.end)) {
    const last = regions.at(-1);
    if (!last || (hunk.start >= last.end && hunk.end > last.start)) regions.push({ ...hunk, hunks: [] });
    const region = regions.at(-1)!;
    region.end = Math.max(region.end, hunk.end);
    region.hunks.push(hunk);
  }

  const between = (start: number, end?: number): string => lines.slice(start, end).join('');
  const conflicts: Record<Side, string>[] = [];
  const parts = regions.map(({ start, end, hunks: inside }, index) => {
    const textOf = (side: Side): string => {
      const own = inside.filter((hunk) => hunk.side === side);
      const changed = own.map((hunk, at) => between(own[at - 1]?.end ?? start, hunk.start) + hunk.lines.join(''));
      return changed.join('') + between(own.at(-1)?.end ?? start, end);
    };
    const sides = { mine: textOf('mine'), theirs: textOf('theirs') };
    const isShared = inside.length > 1;
    if (isShared && sides.mine !== sides.theirs) conflicts.push(sides);
    return between(regions[index - 1]?.end ?? 0, start) + sides[isShared ? winner : inside[0]!.side];
  });
  return { text: parts.join('') + between(regions.at(-1)?.end ?? 0), conflicts };
}
