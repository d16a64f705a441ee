import { create } from 'zustand';
import { CARD, type Box } from '../../src/diagram/diagram.ts';
import { heightOf, insideOf } from '../../src/diagram/inside.ts';
import type { Phase } from '../../src/model/phases.ts';
import { resize } from '../document.ts';
import { useCanvas } from '../store.ts';
import { stepsInside } from './follow.ts';
import { useRun } from './run-store.ts';

export const useUnfolded = create<Record<string, boolean>>(() => ({}));

export const foldOf = (box: Box, { title }: Phase): string => `${box.id} ${title}`;

/** What is inside a box now, in the latest try of the step that it shows. */
export function phasesIn(box: Box): Phase[] {
  const view = useRun.getState().shown.get(box.id);
  const latest = view?.tries.at(-1)?.key ?? view?.key;
  const steps = view ? stepsInside(view.key).filter(({ key }) => key.startsWith(`${latest}/`)) : [];
  return insideOf(box.fields, steps) ?? [];
}

/** Keeps each box as tall as what is inside it. */
export function fitInsides(): void {
  let holders: Box[] = [];
  const fit = (): void => {
    const unfolded = useUnfolded.getState();
    const tall = (box: Box): number => CARD.height + heightOf(phasesIn(box), (phase) => !!unfolded[foldOf(box, phase)]);
    resize(new Map(holders.map((box) => [box.id, tall(box)])));
  };
  useRun.subscribe(fit);
  useUnfolded.subscribe(fit);
  useCanvas.subscribe(({ boxes }, before) => {
    if (boxes === before.boxes) return;
    holders = [...boxes.values()].filter((box) => box.hasInside);
    fit();
  });
}
