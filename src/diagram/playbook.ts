import { member, type Json, type JsonObject } from '../model/json.ts';
import { DEFAULT_AGENT, PLAYBOOK_STEP } from '../model/playbook.ts';

/** The workflow that a playbook is drawn as. Its step is not in the text, so the canvas cannot edit it. */
export function playbookAsSteps(playbook: Json): Json {
  const agent = member(playbook, 'agent') ?? DEFAULT_AGENT;
  const prompt = member(playbook, 'instructions') ?? '';
  return { ...(playbook as JsonObject), steps: [{ id: PLAYBOOK_STEP, type: 'agent', agent, prompt }] };
}
