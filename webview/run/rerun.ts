import { create } from 'zustand';
import type { Box } from '../../src/diagram/diagram.ts';
import { hasEnded } from '../../src/model/run/events.ts';
import { withoutItems } from '../../src/model/run/keys.ts';
import type { Repair } from '../../src/vscode/canvas/protocol.ts';
import { editsMade } from '../document.ts';
import { isStep } from '../graph/editing-state.ts';
import { host } from '../host.ts';
import { notify, useCanvas } from '../store.ts';
import { useRun } from './run-store.ts';

/** The labels of the steps whose outputs are pinned. */
export const usePins = create<{ labels: string[] }>(() => ({ labels: [] }));

/** The label of a box's pin, which may be for one item of it. */
export function pinOf(boxId: string, { labels } = usePins.getState()): string | undefined {
  return labels.find((label) => withoutItems(label) === decodeURIComponent(boxId));
}

export async function readPins(workflowId: string): Promise<void> {
  usePins.setState({ labels: await host.pins(workflowId) });
}

/** Waits for pending edits, so that what runs is what is on the canvas. */
function repair(action: Repair, target: { runId?: string; step?: string }): void {
  editsMade()
    .then(() => host.repair(action, target))
    .catch(notify);
}

export const rerunRun = (runId: string | undefined): void => repair('rerun', { runId });
export const rerun = (): void => rerunRun(useRun.getState().runId);

export function canRerun({ status, facts } = useRun.getState()): boolean {
  return !!status && hasEnded(status) && facts?.file !== 'gone' && facts?.tried === undefined;
}

export interface StepRepair {
  label: string;
  icon: string;
  run: () => void;
}

/** What can be done about a step, for the inspector and the node's menu. */
export function repairsOf(box: Box): StepRepair[] {
  const { runId, shown, facts } = useRun.getState();
  if (!isStep(box) || facts?.file === 'gone') return [];
  const view = shown.get(box.id);
  const pin = pinOf(box.id);
  const { past, entry } = useCanvas.getState();
  // A script's file is one step, which there is no use in trying or pinning alone.
  const inFile = !past && !entry?.script;
  const inMain = box.path[0] === 'steps';
  // With no run named, the commands take the latest outputs that there are.
  const [here, anywhere] = [{ runId, step: view?.key }, { step: decodeURIComponent(box.id) }];
  const offers: [boolean, string, string, ...Parameters<typeof repair>][] = [
    [canRerun() && inMain && !!view, 'Rerun from Here', 'debug-rerun', 'rerun', here],
    [inFile && inMain && !box.parent, 'Try This Step', 'beaker', 'tryStep', view ? here : { ...anywhere, runId }],
    [inFile && !pin, 'Pin Output', 'pin', 'pinOutput', view?.status === 'completed' ? here : anywhere],
    [!!pin, 'Edit Pinned Output', 'edit', 'editPin', { step: pin }],
    [!!pin, 'Unpin Output', 'pinned', 'unpin', { step: pin }],
  ];
  return offers.flatMap(([applies, label, icon, action, target]) =>
    applies ? { label, icon, run: () => repair(action, target) } : [],
  );
}
