import { create } from 'zustand';
import type { Box } from '../../src/diagram/diagram.ts';
import { hasEnded } from '../../src/model/events.ts';
import type { Key } from '../../src/model/keys.ts';
import type { Repair } from '../../src/vscode/canvas/protocol.ts';
import { inTurn } from '../document.ts';
import { host } from '../host.ts';
import { notify, useCanvas } from '../store.ts';
import { useRun } from './run-store.ts';

/** The labels of the steps whose outputs are pinned. */
export const usePins = create<{ labels: string[] }>(() => ({ labels: [] }));

export const pinLabelOf = (boxId: string): string => decodeURIComponent(boxId);

export async function readPins(workflowId: string): Promise<void> {
  usePins.setState({ labels: await host.pins(workflowId) });
}

/** What runs is what is on the canvas, so it waits for edits on their way. */
export function repair(action: Repair, step?: string): void {
  inTurn(() => Promise.resolve())
    .then(() => host.repair(action, { runId: useRun.getState().runId, step }))
    .catch(notify);
}

export function canRerun({ status, facts } = useRun.getState()): boolean {
  return !!status && hasEnded(status) && facts?.file !== 'gone' && facts?.tried === undefined;
}

export interface StepRepair {
  label: string;
  icon: string;
  run: () => void;
}

/** What can be done about a step, for the inspector and the node's menu. `key` is the time that it ran, if it did. */
export function repairsOf(box: Box, key: Key | undefined = useRun.getState().shown.get(box.id)?.key): StepRepair[] {
  if (box.kind === 'start' || box.kind === 'lane' || useRun.getState().facts?.file === 'gone') return [];
  const label = pinLabelOf(box.id);
  const pinned = usePins.getState().labels.includes(label);
  const inFile = !useCanvas.getState().past;
  const inMain = box.path[0] === 'steps';
  const offers: [boolean, string, string, Repair, string?][] = [
    [canRerun() && inMain && key !== undefined, 'Rerun from Here', 'debug-rerun', 'rerun', key],
    [inFile && inMain && !box.parent, 'Try This Step', 'beaker', 'tryStep', box.name],
    [inFile && !pinned, 'Pin Output', 'pin', 'pinOutput', label],
    [pinned, 'Edit Pinned Output', 'edit', 'editPin', label],
    [pinned, 'Unpin Output', 'pinned', 'unpin', label],
  ];
  return offers.flatMap(([applies, label, icon, action, step]) =>
    applies ? { label, icon, run: () => repair(action, step) } : [],
  );
}
