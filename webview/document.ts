import { flushSync } from 'react-dom';
import type { WorkflowEntry } from '../src/app/api.ts';
import type { Point } from '../src/diagram/diagram.ts';
import type { Drawing } from '../src/diagram/draw.ts';
import { grow } from '../src/diagram/grow.ts';
import { isByPosition, shiftsSteps, type Intent } from '../src/language/edit/intent.ts';
import { sameJson } from '../src/language/edit/text/same-json.ts';
import { applyEdits } from '../src/language/edit/text/source.ts';
import type { Span } from '../src/language/parse/source-document.ts';
import type { Path } from '../src/model/json.ts';
import { promptTextsOf, type PromptTexts } from '../src/model/workflow/prompt-files.ts';
import type { Snapshot } from '../src/vscode/canvas/protocol.ts';
import { edgesFor, nodesFor, problemsByBox } from './graph/flow-elements.ts';
import { idAfter } from './graph/renamed.ts';
import { host } from './host.ts';
import { notify, useCanvas } from './store.ts';
import { isMidPhrase, noteText } from './undo-stops.ts';
import { worker } from './worker-calls.ts';

const STALE = 'The file changed in the meantime, so that edit was not made. Try it again.';

/** Drawing and editing are serialized, so an edit is always computed on the text that is drawn. */
let queue: Promise<unknown> = Promise.resolve();
let drawn: Snapshot | undefined;
/** The file's latest text, while a run's definition is drawn in its place. */
let fileSnapshot: Snapshot | undefined;
let newest = 0;
let drawing: Drawing | undefined;
/** Counts the changes after which a path may lead to another step. */
let shifts = 0;
let heights = new Map<string, number>();

/** Runs a task once the edits before it are in the document. A failure is shown, and gives undefined. */
export function inOrder<Result>(task: () => Promise<Result>): Promise<Result | undefined> {
  const result = queue.then(task).catch((error: unknown) => void notify(error));
  queue = result;
  return result;
}

/** Settles once the pending edits are in the document, and drawn. */
export const editsMade = (): Promise<unknown> => queue;

/** Whether what is drawn stands for the document's own text, even if that is broken. */
export const isOwnText = (): boolean => ['ready', 'broken'].includes(useCanvas.getState().phase);

export const drawnText = (): string => drawn?.text ?? '';

const prompts = (): PromptTexts => promptTextsOf(useCanvas.getState().entry?.files);

function show(): void {
  if (!drawing) return;
  const { dragged, untidy } = drawing;
  const { boxes, links } = grow(drawing, heights);
  useCanvas.setState((state) => {
    const id = state.inspected && idAfter(state.inspected.id, state.boxes, new Map(boxes.map((box) => [box.id, box])));
    const inspected = id === state.inspected?.id ? state.inspected : { id: id! };
    const nodes = nodesFor(boxes, state.nodes, inspected?.id);
    return {
      nodes,
      canTidy: dragged || untidy,
      inspected,
      edges: edgesFor(links, state.edges),
      boxes: new Map(nodes.map(({ id, data }) => [id, data.box])),
      problems: problemsByBox((!state.past && state.entry?.problems) || [], boxes),
    };
  });
}

/** Sets the heights of the boxes that grow with a run. */
export function resize(next: Map<string, number>): void {
  if (next.size === heights.size && [...next].every(([id, height]) => heights.get(id) === height)) return;
  heights = next;
  show();
}

async function draw(snapshot: Snapshot, dropped?: Point): Promise<void> {
  drawn = snapshot;
  const { text, format } = snapshot;
  const way = useCanvas.getState().past ? 'drawApart' : 'draw';
  const next = snapshot.drawing ?? (format && (await (await worker())[way](text, format, dropped, prompts())));
  drawing = next ?? drawing;
  const phase = next ? (snapshot.viewOnly || next.viewOnly ? 'viewing' : 'ready') : format ? 'broken' : 'unsupported';
  // The next edit in the queue takes its paths and values from what is rendered.
  flushSync(() => {
    useCanvas.setState({ draft: snapshot.draft, phase });
    show();
  });
}

export function textChanged(snapshot: Snapshot): void {
  newest = snapshot.version;
  void inOrder(async () => {
    if (useCanvas.getState().past) return void (fileSnapshot = { ...snapshot, drawing: undefined });
    if (snapshot.version < newest || snapshot.version <= (drawn?.version ?? 0)) return;
    await draw(snapshot);
    shifts++;
    if (!snapshot.drawing) return;
    // The worker must know the boxes' positions before an edit, to keep them.
    await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 500 }));
    await (await worker()).draw(snapshot.text, snapshot.format!, undefined, prompts());
  });
}

/** Draws a run's definition in the place of the file. With none, it draws the file again. */
export async function showPast(text: string | undefined): Promise<void> {
  await inOrder(async () => {
    const past = text !== undefined;
    if (!useCanvas.getState().past) {
      if (!past) return;
      fileSnapshot = drawn && { ...drawn, drawing: undefined };
    }
    useCanvas.setState({ past });
    drawing = { boxes: [], links: [], dragged: false, untidy: false };
    await draw(
      past ? { text, version: 0, format: 'json', viewOnly: true } : (fileSnapshot ?? { text: '', version: 0 }),
    );
    shifts++;
  });
}

/** Where the values at these paths are written in the text that is drawn. */
export async function locate(paths: Path[]): Promise<(Span | undefined)[]> {
  return drawn?.format ? (await worker()).locate(drawn.text, drawn.format, paths) : [];
}

export function checked(entry: WorkflowEntry): void {
  // A prompt's templates make links between steps.
  if (!sameJson(prompts(), promptTextsOf(entry.files)))
    void inOrder(async () => drawn && draw({ ...drawn, drawing: undefined }));
  useCanvas.setState(({ boxes, past }) => ({
    entry,
    problems: problemsByBox(past ? [] : entry.problems, boxes.values()),
  }));
}

/** The steps at `paths` as YAML. */
export function copyText(paths: Path[]): Promise<string | undefined> {
  const shiftsThen = shifts;
  return inOrder(async () => {
    if (shifts !== shiftsThen)
      throw new Error('The file changed in the meantime, so nothing was copied. Try it again.');
    return drawn?.format && (await worker()).copy(drawn.text, drawn.format, paths);
  });
}

/**
 * Makes one edit of the document, and says whether it was made. A function is asked for the intent when its turn comes.
 * A step that it adds is drawn at `dropped`.
 */
export async function edit(wanted: Intent | (() => Intent), dropped?: Point): Promise<boolean> {
  const shiftsThen = shifts;
  const made = await inOrder(async () => {
    if (!drawn?.format) return false;
    const intent = typeof wanted === 'function' ? wanted() : wanted;
    if (shifts !== shiftsThen && isByPosition(intent)) throw new Error(STALE);
    const onlyOnScreen = intent.kind === 'clearLayout' && !drawing?.dragged;
    const { note, ...change } = onlyOnScreen
      ? { edits: [] }
      : await (await worker()).edit(drawn.text, drawn.format, intent, prompts());
    const { applied, now } = onlyOnScreen ? { applied: true, now: drawn } : await host.apply(drawn.version, change);
    if (!applied) throw new Error(STALE);
    noteText(drawn.text, true);
    useCanvas.setState({ notice: note });
    if (intent.kind === 'clearLayout') await (await worker()).forget();
    await draw(now, dropped);
    if (shiftsSteps(intent)) shifts++;
    return true;
  });
  // A refused drag leaves its nodes where they were dropped.
  if (!made) show();
  return !!made;
}

interface Rewrite {
  /** An earlier text of the document. */
  base: string;
  intent?: Intent;
  /** Undo takes this edit back together with the last one. */
  joins: boolean;
  /** Is given the new text before that is drawn. It is not called if the document had changed, or is read-only. */
  onMade: (text: string) => void;
}

/** Makes the document what `intent` makes of `base`, and draws it. Call this in a task of `inOrder`. */
export async function rewrite({ base, intent, joins, onMade }: Rewrite): Promise<void> {
  const { text, version, format } = drawn!;
  const edits = await (await worker()).rewrite(text, base, format!, intent, prompts());
  if (edits.length === 0) return onMade(text);
  const { applied, now } = await host.apply(version, { edits });
  if (now.version === version) return;
  if (applied) {
    noteText(text, !joins);
    onMade(applyEdits(text, edits));
  } else shifts++;
  await draw(now);
}

/** Has the editor change the text once the pending edits are made, and draws the result before the next. */
export function changeInEditor(change: (before: Snapshot) => Promise<Snapshot>): void {
  void inOrder(async () => {
    const now = await change(drawn!);
    if (now.text === drawn!.text || !isOwnText()) return;
    await draw(now);
    shifts++;
  });
}

/** Goes back or forward by one gesture, or by one phrase of typing. */
export function undo(way: 'undo' | 'redo'): void {
  changeInEditor(async ({ text, version }) => {
    noteText(text, true);
    for (;;) {
      const now = await host.undo(way);
      if (now.version === version || !isMidPhrase(now.text)) return now;
      version = now.version;
    }
  });
}
