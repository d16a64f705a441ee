import { parseDocument, type Format } from '../language/parse/parse-document.ts';
import { member, type Json, type JsonObject } from '../model/json.ts';
import { DEFAULT_AGENT, isPlaybook, PLAYBOOK_STEP } from '../model/workflow/playbook.ts';
import { attachPrompts, detachPrompts, type PromptTexts } from '../model/workflow/prompt-files.ts';
import { diagramOf, type Diagram, type Point } from './diagram.ts';
import type { LayoutMemory } from './keep-positions.ts';
import { layOut } from './layout.ts';

export type Drawing = Diagram & { dragged: boolean; untidy: boolean; viewOnly?: boolean };

/** Undefined for a text that does not parse. */
export function draw(
  text: string,
  format: Format,
  memory?: LayoutMemory,
  dropped?: Point,
  prompts: PromptTexts = {},
): Drawing | undefined {
  const { value } = parseDocument(text, format);
  if (value === undefined) return undefined;
  attachPrompts(value, prompts);
  const viewOnly = isPlaybook(value);
  const diagram = diagramOf(viewOnly ? playbookAsSteps(value) : value);
  detachPrompts(value);
  const dragged = member(value, 'layout');
  const untidy = layOut(diagram, dragged, memory, dropped);
  return { ...diagram, untidy, dragged: dragged !== undefined, viewOnly };
}

/** The workflow that a playbook is drawn as. Its step is not in the text, so the canvas cannot edit it. */
function playbookAsSteps(playbook: Json): Json {
  const agent = member(playbook, 'agent') ?? DEFAULT_AGENT;
  const prompt = member(playbook, 'instructions') ?? '';
  return { ...(playbook as JsonObject), steps: [{ id: PLAYBOOK_STEP, type: 'agent', agent, prompt }] };
}
