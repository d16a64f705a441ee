import { isBranch, START, type Box, type Point } from '../../src/diagram/diagram.ts';
import { flowsRight } from '../../src/diagram/direction.ts';
import { edit } from '../document.ts';
import { repairsOf } from '../run/rerun.ts';
import { roundActionsOf } from '../run/rounds.ts';
import { inspect, useCanvas, type LinkEdge } from '../store.ts';
import { addCase, caseMover, removeCase } from './cases.ts';
import { copy, duplicate, pasteFromMenu } from './clipboard.ts';
import { allSteps, boxAt, isArm, isStep, useEditing } from './editing-state.ts';
import { focusFirstField, select } from './focus.ts';
import {
  addAfter,
  addBetween,
  addInside,
  openPalette,
  outermost,
  placeAfter,
  placeInside,
  remove,
} from './gestures.ts';
import {
  askForConnection,
  askToConnect,
  askToDisconnect,
  askToMove,
  askToReconnect,
  askToWrap,
  connectionsOf,
  findStep,
} from './questions.tsx';
import { extract, moveOut, unwrap } from './restructure.ts';
import { turn, turnLabel } from './turn.ts';

export const FIT = { maxZoom: 1, padding: { x: '48px', y: '32px' } } as const;
/** Whether the minimap shows by default. Past 150 boxes it is a thin line, and slows every frame of a pan. */
export const isMapped = (boxes: number): boolean => boxes >= 15 && boxes <= 150;

/** What an action works on: the target box, and the selection if that box is a part of it. */
export interface Subject {
  box?: Box;
  steps: Box[];
  edges: LinkEdge[];
}

export interface Action {
  label: string;
  keys?: string;
  /** Undefined or false where the action does not apply. */
  run: (() => void) | undefined | false;
  /** It is about the canvas, not about what is selected. */
  general?: boolean;
  /** It begins a group of the menu, which goes on to the next that does. */
  heads?: boolean;
}

export function subjectOf(element: Element | null): Subject {
  const { nodes, edges, inspected } = useCanvas.getState();
  const idAt = (selector: string): string | undefined => element?.closest<HTMLElement>(selector)?.dataset.id;
  const [box, edgeId] = [boxAt(idAt('.react-flow__node')), idAt('.react-flow__edge')];
  const ids = nodes.filter((node) => node.selected).map(({ id }) => id);
  const edge = edges.find(({ id }) => id === edgeId);
  if (edge && !edge.selected) return { steps: [], edges: edge.source === START ? [] : [edge] };
  if (box && !ids.includes(box.id)) return { box, steps: outermost([box.id]), edges: [] };
  return {
    box: edge ? undefined : (box ?? boxAt(inspected?.id)),
    steps: outermost(ids),
    edges: edges.filter(({ selected }) => selected),
  };
}

function editsOfArm(arm: Box): Action[] {
  return [
    { label: 'Add a step', keys: 'A', run: () => addInside(arm), heads: true },
    { label: 'Add a step inside', keys: 'I', run: () => addInside(arm), general: true },
    { label: 'Paste inside', keys: 'V', run: () => pasteFromMenu(placeInside(arm)) },
    { label: 'Add a case', keys: 'K', run: () => void addCase(boxAt(arm.parent)!), heads: true },
    { label: 'Try this case earlier', run: caseMover(arm, -1) },
    { label: 'Try this case later', run: caseMover(arm, 1) },
    { label: 'Rename', keys: 'F2', run: () => useEditing.setState({ renaming: arm.id }), heads: true },
    { label: 'Delete', keys: 'Delete', run: () => void removeCase(arm) },
  ];
}

function editsOf({ box, steps, edges }: Subject): Action[] {
  if (isArm(box) && steps.length === 0) return editsOfArm(box);
  const step = isStep(box) ? box : undefined;
  const container = step?.innerList && step;
  const links = step ? connectionsOf(step) : edges;
  const incoming = links.filter(({ target }) => !step || target === step.id);
  const some = steps.length > 0;
  const ids = steps.map(({ id }) => id);
  const insert = (): void => askForConnection('Insert a step where?', incoming, addBetween);
  return [
    {
      label: step ? 'Add a step after' : 'Add a step',
      keys: 'A',
      run: () => addAfter(step?.id),
      general: !step,
      heads: true,
    },
    { label: step ? 'Insert a step before' : 'Insert a step', keys: 'B', run: incoming.length > 0 && insert },
    { label: 'Add a step inside', keys: 'I', run: container && (() => addInside(container)) },
    { label: 'Add a case', keys: 'K', run: isBranch(step) && (() => void addCase(step)) },
    { label: 'Connect to…', keys: 'C', run: step?.list && (() => askToConnect(step)) },
    { label: 'Reconnect…', keys: 'R', run: links.length > 0 && (() => askToReconnect(links, step)) },
    { label: 'Disconnect…', keys: 'D', run: links.length > 0 && (() => askToDisconnect(links)) },
    { label: 'Cut', keys: 'Ctrl+X', run: some && (() => void copy(steps, true)), heads: true },
    { label: 'Copy', keys: 'Ctrl+C', run: some && (() => void copy(steps)) },
    { label: 'Paste', keys: 'Ctrl+V', run: () => pasteFromMenu(placeAfter(step)), general: !step },
    { label: 'Paste inside', keys: 'V', run: container && (() => pasteFromMenu(placeInside(container))) },
    { label: 'Duplicate', keys: 'Ctrl+D', run: some && (() => void duplicate(steps)) },
    { label: 'Move to…', keys: 'N', run: some && (() => askToMove(steps)), heads: true },
    { label: 'Move out', keys: 'O', run: steps[0]?.parent !== undefined && (() => void moveOut(steps)) },
    { label: 'Wrap in…', keys: 'W', run: some && (() => askToWrap(steps)) },
    { label: 'Unwrap', keys: 'U', run: container && (() => void unwrap(container)) },
    { label: 'Extract to a workflow…', keys: 'X', run: some && (() => void extract(steps)) },
    { label: 'Rename', keys: 'F2', run: step && (() => useEditing.setState({ renaming: step.id })), heads: true },
    { label: 'Delete', keys: 'Delete', run: (some || edges.length > 0) && (() => remove(ids, edges)) },
    { label: 'Add a step on failure', keys: 'E', run: () => openPalette({ list: ['onFailure'] }), general: true },
    { label: 'Add a final step', keys: 'F', run: () => openPalette({ list: ['finally'] }), general: true },
    { label: 'Add a step on wait', keys: 'P', run: () => openPalette({ list: ['onWait'] }), general: true },
    { label: 'Tidy up', keys: 'T', run: useCanvas.getState().canTidy && tidy, general: true },
    { label: turnLabel(flowsRight(boxAt(START))), keys: 'L', run: turn, general: true },
  ];
}

export function tidy(): void {
  void edit({ kind: 'clearLayout' });
}

export function toggleMinimap(): void {
  useEditing.setState(({ minimap = isMapped(useCanvas.getState().nodes.length) }) => ({ minimap: !minimap }));
}

export function actionsFor(subject: Subject): Action[] {
  const { flow } = useEditing.getState();
  const { box } = subject;
  const open = (): void => {
    inspect(box?.id);
    void focusFirstField();
  };
  const view: Action[] = [
    { label: 'Find a step', keys: 'Ctrl+F', run: findStep },
    { label: 'Select all', keys: 'Ctrl+A', run: () => select(new Set(allSteps().map(({ id }) => id))) },
    { label: 'Fit to view', keys: '0', run: () => void flow?.fitView(FIT) },
    { label: 'Zoom in', keys: '+', run: () => void flow?.zoomIn() },
    { label: 'Zoom out', keys: '-', run: () => void flow?.zoomOut() },
    { label: 'Minimap', keys: 'M', run: toggleMinimap },
    { label: 'Keyboard shortcuts', keys: '?', run: () => showKeys(subject) },
  ];
  return [
    { label: 'Open in the inspector', keys: 'Enter', run: box && box.kind !== 'lane' && open },
    ...(box && subject.steps.length === 1 ? repairsOf(box) : []),
    ...roundActionsOf(box),
    ...(useCanvas.getState().phase === 'ready' ? editsOf(subject) : []),
    ...view.map((action) => ({ ...action, general: true })),
  ];
}

const MOVES: Action[] = [
  { label: 'Go along the graph', keys: 'Arrows', run: false },
  { label: 'Select along the graph', keys: 'Shift+Arrows', run: false },
  { label: 'Move the selection, or a case', keys: 'Alt+Arrows', run: false },
  { label: 'Clear the selection', keys: 'Escape', run: false },
];

function offer(prompt: string, actions: Action[], at?: Point): void {
  const mac = navigator.userAgent.includes('Mac');
  const choices = actions.map(({ label, keys, run, heads }) => ({
    id: label,
    label,
    heads,
    keys: mac ? keys?.replace('Ctrl', 'Cmd') : keys,
    take: run || ((): void => undefined),
  }));
  useEditing.setState({ asking: { prompt, choices, at } });
}

export function showKeys(subject: Subject): void {
  offer('Keyboard shortcuts', [...MOVES, ...actionsFor(subject)]);
}

export function showMenu(subject: Subject, at: Point): void {
  const general = subject.steps.length + subject.edges.length === 0 && !isArm(subject.box);
  const actions = actionsFor(subject).filter((action) => action.run && !!action.general === general);
  offer('Actions', actions, at);
}
