/** `wanted`, or else the first of `wanted-2`, `wanted-3` and so on that is not taken. */
export function freeId(wanted: string, taken: ReadonlySet<string>): string {
  const stem = wanted.replace(/-\d+$/, '');
  let id = wanted;
  for (let count = 2; taken.has(id); count++) id = `${stem}-${count}`;
  return id;
}
