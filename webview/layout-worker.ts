import { createBirpc } from 'birpc';
import { parseDocument, type Format } from '../src/language/document.ts';
import { editsFor } from '../src/language/edit/edits-for.ts';
import { isObject, member } from '../src/model/json.ts';
import { diagramOf, type Diagram } from './graph/diagram.ts';
import { layOut } from './graph/layout.ts';

export type Drawing = Diagram & { dragged: boolean };

/** All the work that grows with the size of the file. */
const work = {
  /** Undefined for a text that does not parse. */
  draw(text: string, format: Format): Drawing | undefined {
    const { value } = parseDocument(text, format);
    if (value === undefined) return undefined;
    const diagram = diagramOf(value);
    const dragged = member(value, 'layout');
    layOut(diagram, dragged);
    return { ...diagram, dragged: isObject(dragged) };
  },
  edit: editsFor,
};

export type Work = typeof work;

createBirpc(work, {
  post: (message) => postMessage(message),
  on: (listener) => addEventListener('message', (event) => void listener(event.data)),
});
