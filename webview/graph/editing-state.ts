import type { ReactFlowInstance } from '@xyflow/react';
import type { ReactNode } from 'react';
import { create } from 'zustand';
import { useCanvas, type BoxNode, type LinkEdge } from '../store.ts';
import type { Box, Point } from '../../src/diagram/diagram.ts';

export interface Choice {
  id: string;
  label: string;
  detail?: string;
  icon?: ReactNode;
  keys?: string;
  /** A line parts it from the choices above. */
  heads?: boolean;
  take: () => void;
}

/** A list to choose from. With `at` it is a menu at that point of the page. */
export interface Asking {
  prompt: string;
  choices: Choice[];
  at?: Point;
}

interface EditingState {
  flow?: ReactFlowInstance<BoxNode, LinkEdge>;
  asking?: Asking;
  /** The box whose id is being typed. */
  renaming?: string;
  /** Undefined leaves it to the size of the graph. */
  minimap?: boolean;
  /** A new step is about to open in the inspector, so keys are not meant for the canvas. */
  opening?: boolean;
  /** What letting go of the dragged steps would do, with the pointer's place on the page. */
  dropping?: { at: Point; words: string };
  /** The announcement for screen readers. */
  said?: string;
}

export const useEditing = create<EditingState>(() => ({}));

export const boxAt = (id: string | undefined): Box | undefined => useCanvas.getState().boxes.get(id ?? '');
export const isStep = (box: Box | undefined): box is Box => box?.kind === 'step' || box?.kind === 'container';
export const isArm = (box: Box | undefined): box is Box & { kind: 'arm' } => box?.kind === 'arm';
export const boxesIn = (id: string): Box[] =>
  [...useCanvas.getState().boxes.values()].filter(({ parent }) => parent === id);
export const allSteps = (): Box[] => [...useCanvas.getState().boxes.values()].filter(isStep);
export const say = (said: string): void => useEditing.setState({ said });
