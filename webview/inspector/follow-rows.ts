/** A row of a list or a map. Its `key` stays with it while entries come, go and are renamed, and so does the focus. */
export interface Row {
  key: number;
  /** Its entry's place in the file. A new row has none. */
  index?: number;
  /** What tells its entry from the others. On a new row, that of the entry which it is adding. */
  name?: string;
}

let keys = 0;

export const newRow = (name?: string): Row => ({ key: ++keys, name });

function take(rows: Row[], name: string): Row | undefined {
  const at = rows.findIndex((row) => row.name === name);
  return at < 0 ? undefined : rows.splice(at, 1)[0];
}

/** The rows for entries that are now called `names`, and then the new rows. The `focused` row outlives its entry, as a new one. */
export function followRows(before: Row[], names: string[], focused?: number): Row[] {
  const old = before.filter(({ index }) => index !== undefined);
  const unwritten = before.filter(({ index }) => index === undefined);
  const shorter = Math.min(old.length, names.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head]!.name === names[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail)!.name === names.at(-1 - tail)) tail++;

  const free = old.slice(head, old.length - tail);
  const middle = names
    .slice(head, names.length - tail)
    .map((name) => take(free, name) ?? take(unwritten, name))
    .map((row) => row ?? free.shift() ?? newRow());
  const rows = [...old.slice(0, head), ...middle, ...old.slice(old.length - tail)];
  return [
    ...rows.map(({ key }, index) => ({ key, index, name: names[index] })),
    ...free.flatMap(({ key }) => (key === focused ? { key } : [])),
    ...unwritten,
  ];
}
