import { boxIdOf, type Box } from '../../src/diagram/diagram.ts';
import { freeId } from '../../src/language/edit/step-lists.ts';
import { edit } from '../document.ts';
import { boxesIn, say } from './editing-state.ts';
import { goTo } from './focus.ts';
import { openingNew } from './gestures.ts';

/** Adds a case to a branch, and opens it for its condition to be filled in. */
export function addCase({ id, path }: Box): Promise<void> {
  const name = freeId('case', new Set(boxesIn(id).map((arm) => arm.name)));
  return openingNew(boxIdOf(name, id), () => edit({ kind: 'addCase', path, id: name }));
}

export async function removeCase({ path, name, parent }: Box): Promise<void> {
  if (!(await edit({ kind: 'removeCase', path }))) return;
  goTo(parent!);
  say(`Deleted the case ${name}.`);
}

/** What moves an arm one place among its branch's. Undefined where it is at that end. */
export function caseMover({ id, path, name, parent }: Box, by: number): (() => void) | undefined {
  const to = Number(path.at(-1)) + by;
  if (to < 0 || to >= boxesIn(parent!).length) return undefined;
  return () =>
    void edit({ kind: 'moveCase', path, to }).then((made) => {
      if (!made) return;
      goTo(id);
      say(`${name} is case ${to + 1}.`);
    });
}
