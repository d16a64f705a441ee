import type { Box } from '../../src/diagram/diagram.ts';
import { boxAt } from '../graph/editing-state.ts';

/** For each branch that has chosen, the ids of the cases that it took: one, or one for each item. */
export type Cases = Map<string, Set<string | undefined>>;

export const isTaken = ({ parent, name }: Box, cases: Cases): boolean => !!cases.get(parent!)?.has(name);

/** Whether a box is an arm that its branch did not take, or is in one. */
export function isPassedOver(box: Box | undefined, cases: Cases): boolean {
  if (!box || cases.size === 0) return false;
  return (
    (box.kind === 'arm' && cases.has(box.parent!) && !isTaken(box, cases)) || isPassedOver(boxAt(box.parent), cases)
  );
}
