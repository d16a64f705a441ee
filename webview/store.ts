import type { Edge, Node } from '@xyflow/react';
import { create } from 'zustand';
import type { WorkflowEntry } from '../src/app/api.ts';
import type { Intent } from '../src/language/edit/intent.ts';
import { codeOf, messageOf, type Problem } from '../src/model/errors.ts';
import type { Box, Link, Point } from '../src/diagram/diagram.ts';
import type { DiskChange } from '../src/vscode/canvas/protocol.ts';

export type BoxNode = Node<{ box: Box }>;
export type LinkEdge = Edge<{ link: Link }>;

/** Where a new step goes. */
export type Place = Omit<Extract<Intent, { kind: 'addStep' }>, 'kind' | 'step'> & { container?: string; at?: Point };

interface CanvasState {
  /** While the text is `broken`, the last good graph stays, read-only. What has no text to edit is for `viewing`. */
  phase: 'loading' | 'ready' | 'viewing' | 'broken' | 'unsupported';
  nodes: BoxNode[];
  edges: LinkEdge[];
  boxes: Map<string, Box>;
  /** Tidying would change something: the file has a `layout` map, or edits have left boxes off their tidy places. */
  canTidy: boolean;
  entry?: WorkflowEntry;
  problems: Map<string, Problem[]>;
  /** The box in the inspector. */
  inspected?: { id: string };
  diskChange?: DiskChange;
  /** The palette is open, for this place. */
  adding?: Place;
  notice?: string;
  /** What is drawn is a run's own definition, not the file. */
  past?: boolean;
  /** What is drawn is an agent's proposal, which cannot be run or changed. */
  draft?: string;
  timeline?: boolean;
}

export const useCanvas = create<CanvasState>(() => ({
  phase: 'loading',
  nodes: [],
  edges: [],
  boxes: new Map(),
  canTidy: false,
  problems: new Map(),
}));

/** Selects one box, or none, and shows it in the inspector. The box may be one that is about to be drawn. */
export function inspect(id: string | undefined): void {
  useCanvas.setState(({ nodes, inspected }) => ({
    inspected: id === inspected?.id ? inspected : id === undefined ? undefined : { id },
    nodes: nodes.map((node) => (!!node.selected === (node.id === id) ? node : { ...node, selected: !node.selected })),
  }));
}

export function notify(error: unknown): void {
  // The run on show was deleted, which the page takes by showing none.
  if (codeOf(error) !== 'unknown-run') useCanvas.setState({ notice: messageOf(error) });
}
