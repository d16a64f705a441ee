import { createBirpc } from 'birpc';
import { parseDocument, type Format } from '../src/language/document.ts';
import { copySteps } from '../src/language/edit/copy-steps.ts';
import { editsFor } from '../src/language/edit/edits-for.ts';
import type { Span } from '../src/language/source-document.ts';
import { member, type Path } from '../src/model/json.ts';
import { diagramOf, type Diagram, type Point } from './graph/diagram.ts';
import { layOut } from './graph/layout.ts';
import type { Memory } from './graph/settle.ts';

export type Drawing = Diagram & { dragged: boolean; untidy: boolean };

const memory: Memory = { shown: [], places: new Map() };

/** All the work that grows with the size of the file. */
const work = {
  /** Undefined for a text that does not parse. */
  draw(text: string, format: Format, dropped?: Point): Drawing | undefined {
    const { value } = parseDocument(text, format);
    if (value === undefined) return undefined;
    const diagram = diagramOf(value);
    const dragged = member(value, 'layout');
    const untidy = layOut(diagram, dragged, memory, dropped);
    return { ...diagram, untidy, dragged: dragged !== undefined };
  },
  /** The next drawing is laid out afresh. */
  forget(): void {
    memory.shown = [];
  },
  edit: editsFor,
  copy: copySteps,
  locate(text: string, format: Format, paths: Path[]): (Span | undefined)[] {
    const source = parseDocument(text, format);
    return paths.map((path) => source.locate(path, 'value'));
  },
};

export type Work = typeof work;

createBirpc(work, {
  post: (message) => postMessage(message),
  on: (listener) => addEventListener('message', (event) => void listener(event.data)),
});
