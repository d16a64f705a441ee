import { Type } from '@sinclair/typebox';
import { scriptIn } from '../../app/catalog/entry.ts';
import { jsonArgument } from '../../app/runs/typed-arguments.ts';
import { BatonError, formatProblem, isError, messageOf } from '../../model/errors.ts';
import { stringifyJson } from '../../model/json.ts';
import type { AgentOffer } from '../../model/steps/agent-catalog.ts';
import type { AgentTool } from '../tool.ts';
import { SCRIPT_GUIDE } from './script-guide.ts';
import { viewWithAdvice, waitSchema } from './workflow.ts';

const NAME = 'script.js';
const MAX_MODELS = 120;

const runSchema = Type.Object(
  {
    script: Type.String({ description: 'The whole script: JavaScript that begins with "export const meta".' }),
    args_json: Type.Optional(Type.String({ description: 'Any JSON value, as text. The script gets it as "args".' })),
    worktree: Type.Optional(Type.Boolean({ description: 'Run it on a new branch, in a git worktree.' })),
    wait: waitSchema,
  },
  { additionalProperties: false },
);

export const runWorkflowTool: AgentTool<typeof runSchema> = {
  name: 'run_workflow',
  description: [
    'Run a JavaScript script that spreads a large job over many agents and MCP calls, durably.',
    'Call workflow_capabilities first, for how to write one. The person reads the script and must agree to it.',
    'A long run gives its runId and goes on: follow it with the "workflow" tool.',
  ].join('\n'),
  schema: runSchema,
  async run({ script, args_json: json, worktree, wait }, context) {
    const { app } = context;
    const args = json === undefined ? undefined : jsonArgument('args_json', json);
    const { id, problems } = await scriptIn(NAME, script);
    const lines = problems.map((problem) => formatProblem(NAME, problem));
    if (problems.some(isError))
      throw new BatonError(
        'invalid-workflow',
        ['Nothing ran. Mend the script and send it again.', ...lines].join('\n'),
      );

    const message = [
      `An agent wants to run its script "${id}", which can start agents, call MCP tools and merge changes.`,
      `It is saved as ${await app.keepScript(script)}`,
      ...(args === undefined ? [] : [`Its args: ${stringifyJson(args)}`]),
      '',
      script,
    ].join('\n');
    const confirmation = await context.confirm(message);
    if (confirmation !== 'yes')
      throw new BatonError(
        'needs-person',
        confirmation === 'no'
          ? 'The person did not agree, so nothing ran. Do not try again unless they ask you to.'
          : 'A script needs the consent of a person, and none could be asked from here, so nothing ran.',
      );
    // Written again, since the file could have been changed while the person was asked.
    const workflow = await app.keepScript(script);
    const runId = await app.start({ workflow, inputs: args === undefined ? {} : { args }, worktree, source: 'agent' });
    return { ...(await viewWithAdvice(context, runId, wait)), warnings: lines.length > 0 ? lines : undefined };
  },
};

function rosterView({ models, agents, defaultModel }: AgentOffer, search = ''): object {
  const found = models.filter(({ id }) => id.toLowerCase().includes(search.toLowerCase()));
  return {
    defaultModel: defaultModel ?? "OpenCode's own choice",
    models: found.slice(0, MAX_MODELS).map(({ id, efforts }) => (efforts.length > 0 ? { id, efforts } : { id })),
    moreModels: found.length > MAX_MODELS ? `${found.length - MAX_MODELS} more. Narrow them with "search".` : undefined,
    agents: agents.filter(({ hidden }) => !hidden).map(({ name }) => name),
  };
}

const capabilitiesSchema = Type.Object(
  { search: Type.Optional(Type.String({ description: 'List only the models whose id holds this text.' })) },
  { additionalProperties: false },
);

export const capabilitiesTool: AgentTool<typeof capabilitiesSchema> = {
  name: 'workflow_capabilities',
  description: 'How to write a script for run_workflow, with the models, efforts and limits that apply now.',
  schema: capabilitiesSchema,
  async run({ search }, { app }) {
    const roster = await app.agentOffer().then(
      (offer) => rosterView(offer, search),
      (error: unknown) => ({ agentsUnavailable: messageOf(error) }),
    );
    return { ...roster, limits: await app.scriptLimits(), guide: SCRIPT_GUIDE };
  },
};
