import type { Json, JsonObject } from '../../model/json.ts';
import type { Step } from '../../model/steps/registry.ts';
import { parseTemplate } from '../../model/templates/template.ts';
import { DEFAULT_AGENT, PLAYBOOK_STEP, playbookSchema, type PlaybookSource } from '../../model/workflow/playbook.ts';
import { triggerInputs } from '../../model/workflow/triggers.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import { conform } from '../check/conform.ts';
import type { Checker } from '../check/findings.ts';
import { lowerTriggers } from './triggers.ts';
import { lowerWorkflow } from './workflow.ts';

function checkInstructions(text: string, checker: Checker): void {
  const path = ['instructions'];
  if (text.trim() === '') checker.add({ code: 'bad-value', message: '"instructions" must not be empty.', path });
  const placeholder = parseTemplate(text).parts.find((part) => typeof part !== 'string');
  if (!placeholder) return;
  const message = "Instructions are plain text, so this is not filled in. The agent gets a trigger's data after them.";
  const { start, end } = placeholder;
  checker.add({ code: 'not-a-template', severity: 'warning', message, path, inside: { text, start, end } });
}

/** Checks the steps as those of a workflow that has the playbook's inputs, and a stand-in for its one step. */
async function lowerOnWait(steps: Json[], names: string[], checker: Checker): Promise<Partial<Workflow>> {
  const inputs = Object.fromEntries(names.map((name) => [name, {}]));
  const whole = { inputs, steps: [{ id: PLAYBOOK_STEP, type: 'agent', prompt: '.' }], onWait: steps };
  const { onWait, env, usesFolders } = await lowerWorkflow(whole, PLAYBOOK_STEP, checker);
  return { onWait, env, usesFolders };
}

/** A playbook as a workflow of one agent step. With problems, the result is good only for showing. */
export async function lowerPlaybook(definition: JsonObject, fallbackId: string, checker: Checker): Promise<Workflow> {
  const { value, fits } = conform(definition, playbookSchema, [], checker);
  const source = (fits ? value : {}) as Partial<PlaybookSource>;
  const { title, instructions = '', agent = DEFAULT_AGENT, skills = [], tools = [], directory, ...rest } = source;
  const { trigger, triggers: listed, onWait, ...shared } = rest;
  if (fits) checkInstructions(instructions, checker);
  const triggers = await lowerTriggers({ trigger, triggers: listed, overlap: shared.overlap }, checker);
  const playbook = { title, instructions, agent, skills, tools, directory };
  const step: Step = {
    id: PLAYBOOK_STEP,
    type: 'agent',
    agent,
    prompt: instructions,
    needs: [],
    literal: true,
    playbook,
  };
  const inputs = Object.fromEntries(triggers.flatMap(({ kind }) => Object.entries(triggerInputs[kind])));
  return {
    ...shared,
    id: typeof value.id === 'string' ? value.id : fallbackId,
    name: title,
    inputs,
    ...(triggers.length > 0 && { triggers }),
    openInputs: false,
    secrets: [],
    env: [],
    steps: [step],
    onFailure: [],
    finally: [],
    ...(onWait?.length && (await lowerOnWait(onWait as Json[], Object.keys(inputs), checker))),
  };
}
