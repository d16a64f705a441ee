import type { Span } from '../src/language/parse/source-document.ts';
import { inOrder, locate } from './document.ts';
import { host } from './host.ts';
import { inspect, useCanvas } from './store.ts';

// The side that has the focus leads and the other only follows, which prevents a feedback loop.

let textShown = false;
let cursor = 0;
let located: { boxes: unknown; spans: Map<string, Span> } | undefined;

/** Where each step is written, a container before the steps inside it. */
async function stepSpans(): Promise<Map<string, Span>> {
  const { boxes, phase } = useCanvas.getState();
  if (phase !== 'ready') return new Map();
  if (located?.boxes !== boxes) {
    const steps = [...boxes.values()].filter(({ kind }) => kind !== 'start' && kind !== 'lane');
    const spans = await locate(steps.map(({ path }) => path));
    located = { boxes, spans: new Map(steps.flatMap(({ id }, index) => (spans[index] ? [[id, spans[index]]] : []))) };
  }
  return located.spans;
}

function markInspected(): void {
  if (!textShown) return;
  const leads = document.hasFocus();
  void inOrder(async () => {
    const id = useCanvas.getState().inspected?.id;
    await host.markText({ span: id === undefined ? undefined : (await stepSpans()).get(id), leads });
  });
}

export function textVisible(visible: boolean): void {
  textShown = visible;
  markInspected();
}

export function cursorMoved(offset: number): void {
  cursor = offset;
  void inOrder(async () => {
    const found = [...(await stepSpans())].findLast(([, { start, end }]) => start <= cursor && cursor <= end);
    if (found && !document.hasFocus()) inspect(found[0]);
  });
}

export function followSelection(): void {
  useCanvas.subscribe((now, before) => {
    if (now.inspected !== before.inspected || (now.inspected && now.boxes !== before.boxes)) markInspected();
  });
}
