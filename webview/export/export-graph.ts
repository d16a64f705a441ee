import type { Box } from '../../src/diagram/diagram.ts';
import type { ExportFormat } from '../../src/vscode/canvas/protocol.ts';
import { editsMade } from '../document.ts';
import { host } from '../host.ts';
import { shownLoop } from '../loop/loop-state.ts';
import { useCanvas } from '../store.ts';
import { mermaidOf } from './mermaid.ts';
import { svgOf } from './svg.ts';

function firstDrawn(): Promise<void> {
  return new Promise((resolve) => {
    if (useCanvas.getState().phase !== 'loading') return resolve();
    const stop = useCanvas.subscribe(({ phase }) => {
      if (phase === 'loading') return;
      stop();
      resolve();
    });
  });
}

/** An export is made from the boxes alone, so a loop's box is given the titles of all its phases. */
function withLoopPhases(box: Box): Box {
  if (box.fields.type !== 'loop') return box;
  const phases = shownLoop(undefined, box.fields).phases.map(({ name }, index) => `${index + 1}. ${name}`);
  return { ...box, fields: { ...box.fields, phases } };
}

/** Exports what is on the canvas, once the pending edits are drawn. */
export async function exportGraph(format: ExportFormat): Promise<void> {
  await firstDrawn();
  await editsMade();
  const { phase, boxes, edges, entry } = useCanvas.getState();
  if (phase !== 'ready' && phase !== 'viewing') throw new Error('This file can be exported once it can be drawn.');
  if (boxes.size <= 1) throw new Error('There is nothing to export yet. Add a step first.');
  const diagram = { boxes: [...boxes.values()].map(withLoopPhases), links: edges.map(({ data }) => data!.link) };
  const title = entry?.name ?? entry?.id ?? 'Workflow';
  await host.exported(format, format === 'svg' ? svgOf(diagram, title) : mermaidOf(diagram));
}
