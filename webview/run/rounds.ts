import { isRepeat, type Box } from '../../src/diagram/diagram.ts';
import type { Action } from '../graph/actions.ts';
import { boxAt, say } from '../graph/editing-state.ts';
import { roundOnShow, runTree, showRound } from './follow.ts';
import { useRun } from './run-store.ts';

export const repeatAround = (box: Box | undefined): Box | undefined =>
  box && (isRepeat(box) ? box : repeatAround(boxAt(box.parent)));

/** The ways to another round of the repeat that a box is, or is in. */
export function roundActionsOf(box: Box | undefined): Action[] {
  const key = useRun.getState().shown.get(repeatAround(box)?.id ?? '')?.key;
  if (key === undefined) return [];
  const [round, latest] = [roundOnShow(key), runTree().latestRound(key)];
  const show = (next: number) => (): void => {
    showRound(key, next);
    say(`Round ${next} of ${latest}.`);
  };
  return [
    { label: 'Earlier round', keys: '[', run: round > 1 && show(round - 1) },
    { label: 'Later round', keys: ']', run: round < latest && show(round + 1) },
  ];
}
