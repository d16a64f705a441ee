import { readFile } from 'node:fs/promises';
import { Type } from '@sinclair/typebox';
import type { App } from '../../app/api.ts';
import { BatonError, isForeign, messageOf, offer } from '../../model/errors.ts';
import type { AgentOffer } from '../../model/steps/agent-catalog.ts';
import type { AgentTool } from '../tool.ts';
import { truncateText } from '../truncate.ts';
import { references } from './format-reference.ts';

/** Short enough that no part is truncated, since the model writes a draft from it. */
const PART_LENGTH = 6000;

const named = ({ name, description }: { name: string; description?: string }): string =>
  description ? `${name}: ${truncateText(description, 160)}` : name;

const equipmentView = ({ agents, skills, tools }: AgentOffer): object => ({
  agents: agents.filter(({ hidden }) => !hidden).map(named),
  skills: skills.map(named),
  tools,
  mcp: 'A playbook may also name an MCP server, or one of its tools as <server>_<tool>. The preview checks it.',
});

async function overview(app: App): Promise<object> {
  const [entries, loops, equipment] = await Promise.all([
    app.workflows(),
    app.loops(),
    app.agentOffer().then(equipmentView, (error: unknown) => ({ agentsUnavailable: messageOf(error) })),
  ]);
  return {
    now: new Date().toString(),
    timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    workflows: entries
      .filter((entry) => !isForeign(entry))
      .map(({ id, name, description = name }) => named({ name: id, description })),
    loopsToExtend: loops.map(({ loop }) => loop?.id),
    ...equipment,
    playbook: references.playbook!(),
    next: 'The topics "steps" and "loop" give the other two formats.',
  };
}

async function textOf(app: App, id: string, part: number): Promise<object> {
  const entries = (await app.workflows()).filter((entry) => !isForeign(entry));
  const entry = entries.find((each) => each.id === id);
  if (!entry)
    throw new BatonError(
      'unknown-workflow',
      `There is no workflow "${id}".${offer(
        id,
        entries.map((each) => each.id),
      )}`,
    );
  const text = await readFile(entry.file, 'utf8');
  const next = text.length > part * PART_LENGTH ? `The text goes on. Ask for "part": ${part + 1}.` : undefined;
  return { file: entry.file, text: text.slice((part - 1) * PART_LENGTH, part * PART_LENGTH), next };
}

const schema = Type.Object(
  {
    topic: Type.Optional(Type.String({ description: 'playbook, steps, loop, or step:<type> such as step:shell.' })),
    workflowId: Type.Optional(Type.String({ description: "Get this workflow's text, to change it." })),
    part: Type.Optional(Type.Number({ minimum: 1, description: 'Which part of a long text.' })),
  },
  { additionalProperties: false },
);

export const referenceTool: AgentTool<typeof schema> = {
  name: 'workflow_reference',
  description:
    'What you need to draft for preview_workflow. With no arguments: the workflows, agents, skills and tools that exist, and the format of a playbook.',
  schema,
  async run({ topic, workflowId, part = 1 }, { app }) {
    if (workflowId !== undefined) return textOf(app, workflowId, part);
    if (topic === undefined) return overview(app);
    if (Object.hasOwn(references, topic)) return references[topic]!();
    throw new BatonError('bad-usage', `There is no topic "${topic}".${offer(topic, Object.keys(references))}`);
  },
};
