import type { Box } from '../../src/diagram/diagram.ts';

type Boxes = Map<string, Box>;

/** A box's id after a change of the text. A new step of the same type in the place of one that is gone is that step, renamed. */
export function idAfter(id: string, before: Boxes, after: Boxes): string {
  const old = before.get(id);
  if (!old || after.has(id)) return id;
  const place = old.path.join('/');
  const heir = [...after.values()].find((box) => !before.has(box.id) && box.path.join('/') === place);
  return heir && heir.fields.type === old.fields.type ? heir.id : id;
}
