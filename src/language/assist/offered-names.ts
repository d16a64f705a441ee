import { member } from '../../model/json.ts';
import type { AgentOffer } from '../../model/steps/agent-catalog.ts';
import { recordOf, stepRecords } from '../../model/steps/registry.ts';

type Names = (offer: AgentOffer, step: unknown) => { label: string; detail: string }[];

/** The efforts of the model that the step would use, or of every model where that is not known. */
const efforts: Names = ({ agents, models, defaultAgent, defaultModel }, step) => {
  const agent = agents.find(({ name }) => name === (member(step, 'agent') ?? defaultAgent));
  const model = models.find(({ id }) => id === (member(step, 'model') ?? agent?.model ?? defaultModel));
  const all = new Set((model ? [model] : models).flatMap((each) => each.efforts));
  return [...all].map((label) => ({ label, detail: model?.id ?? '' }));
};

/** An `mcp` step uses its server's own tool names, which differ from OpenCode's. */
const tools: Names = (offer, step) =>
  recordOf(step) === stepRecords.mcp ? [] : offer.tools.map((label) => ({ label, detail: '' }));

const byField: Record<string, Names> = {
  agent: ({ agents }) =>
    agents.filter(({ hidden }) => !hidden).map(({ name, description = '' }) => ({ label: name, detail: description })),
  model: ({ models, defaultModel }) =>
    models.map(({ id, name }) => ({ label: id, detail: id === defaultModel ? `${name} (default)` : name })),
  effort: efforts,
  tool: tools,
  tools,
  skills: ({ skills }) => skills.map(({ name, description = '' }) => ({ label: name, detail: description })),
};

/** Whether a field of a step or a playbook holds the name of something that OpenCode has. */
export function isOffered(field: string): boolean {
  return Object.hasOwn(byField, field);
}

export function offeredFor(offer: AgentOffer | undefined, field: string, step: unknown): ReturnType<Names> {
  return offer && isOffered(field) ? byField[field]!(offer, step) : [];
}
