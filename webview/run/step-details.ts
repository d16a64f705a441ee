import { create } from 'zustand';
import { CARD, type Box } from '../../src/diagram/diagram.ts';
import { phasesHeight, loopHeight } from '../../src/diagram/step-detail.ts';
import { phasesOf, type Phase } from '../../src/views/phases.ts';
import { resize } from '../document.ts';
import { shownLoop, useLoops } from '../loop/loop-state.ts';
import { useCanvas } from '../store.ts';
import { runTree } from './follow.ts';
import { useRun } from './run-store.ts';

export const useUnfolded = create<Record<string, boolean>>(() => ({}));

export const foldOf = (box: Box, { title }: Phase): string => `${box.id} ${title}`;

/** What is inside a box now, in the latest try of the step that it shows. */
export function phasesIn(box: Box): Phase[] {
  const view = useRun.getState().shown.get(box.id);
  return phasesOf(view ? runTree().childrenOfLatestTry(view.key) : [], box.fields.phases);
}

function heightOfDetail(box: Box): number {
  if (box.fields.type !== 'loop')
    return phasesHeight(phasesIn(box), (phase) => !!useUnfolded.getState()[foldOf(box, phase)]);
  const { phases, rounds } = shownLoop(useRun.getState().shown.get(box.id), box.fields);
  return loopHeight(phases.length, rounds);
}

/** Keeps each box as tall as what is inside it. */
export function fitStepDetails(): void {
  let withDetail: Box[] = [];
  const fit = (): void => {
    resize(new Map(withDetail.map((box) => [box.id, CARD.height + heightOfDetail(box)])));
  };
  useRun.subscribe(fit);
  useUnfolded.subscribe(fit);
  useLoops.subscribe(fit);
  useCanvas.subscribe(({ boxes }, before) => {
    if (boxes === before.boxes) return;
    withDetail = [...boxes.values()].filter((box) => box.hasStepDetail);
    fit();
  });
}
