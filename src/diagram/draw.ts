import { parseDocument, type Format } from '../language/document.ts';
import { member } from '../model/json.ts';
import { isPlaybook } from '../model/playbook.ts';
import { diagramOf, type Diagram, type Point } from './diagram.ts';
import { layOut } from './layout.ts';
import { playbookAsSteps } from './playbook.ts';
import type { Memory } from './settle.ts';

export type Drawing = Diagram & { dragged: boolean; untidy: boolean; viewOnly?: boolean };

/** Undefined for a text that does not parse. */
export function draw(text: string, format: Format, memory?: Memory, dropped?: Point): Drawing | undefined {
  const { value } = parseDocument(text, format);
  if (value === undefined) return undefined;
  const viewOnly = isPlaybook(value);
  const diagram = diagramOf(viewOnly ? playbookAsSteps(value) : value);
  const dragged = member(value, 'layout');
  const untidy = layOut(diagram, dragged, memory, dropped);
  return { ...diagram, untidy, dragged: dragged !== undefined, viewOnly };
}
