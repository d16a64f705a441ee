import { BatonError, offer } from '../model/errors.ts';
import type { Roster } from '../model/steps/agent-catalog.ts';
import type { BackendWording } from './backend.ts';

export interface ModelRequest {
  agent?: string;
  model?: string;
  effort?: string;
  /** Takes the nearest model to a name that the roster lacks, and drops an unknown effort. */
  lenient?: boolean;
  /** Takes the default model where none is near. */
  anyModel?: boolean;
}

export interface ModelChoice {
  agent: string;
  model?: string;
  effort?: string;
  /** What a lenient request did not get, for the log. */
  notes: string[];
}

/** Scripts and agents that were written for Claude Code ask for a size of model by these, whichever provider the user has. */
const SIZES = /^(haiku|sonnet|opus|fable|opusplan|best|default)$/i;

/** The model that a short name such as "sonnet" means: from the default model's provider if it has one, and the newest by name. */
function matchModel(name: string, { models, defaultModel }: Roster): string | undefined {
  const short = name.toLowerCase().replace(/^[^/]*\//, '');
  const ids = models.map(({ id }) => id).sort((one, other) => other.localeCompare(one, 'en', { numeric: true }));
  const exact = ids.filter((id) => id.toLowerCase().endsWith(`/${short}`));
  const fitting =
    exact.length > 0 ? exact : ids.filter((id) => id.slice(id.indexOf('/')).toLowerCase().includes(short));
  const usual = `${defaultModel?.split('/')[0]}/`;
  return fitting.find((id) => id === defaultModel) ?? fitting.find((id) => id.startsWith(usual)) ?? fitting[0];
}

function unknownModel(name: string, { models }: Roster, backend: BackendWording, whose = ''): BatonError {
  const ids = models.map(({ id }) => id);
  const hint = offer(ids.find((id) => id.endsWith(`/${name}`)) ?? name, ids);
  return new BatonError(
    'unknown-model',
    `${backend.name} has no model "${name}"${whose}.${hint || ` ${backend.howToAddModels}`}`,
  );
}

/** Checks names, because a back end may ignore a wrong one, or not say what is wrong. */
export function chooseModel(request: ModelRequest, roster: Roster, backend: BackendWording): ModelChoice {
  const name = request.agent ?? roster.defaultAgent;
  const agent = roster.agents.find((other) => other.name === name);
  if (!agent) {
    const known = roster.agents.filter(({ hidden }) => !hidden).map((other) => other.name);
    throw new BatonError('unknown-agent', `${backend.name} has no agent "${name}".${offer(name, known)}`);
  }
  const find = (id: string | undefined): Roster['models'][number] | undefined =>
    roster.models.find((other) => other.id === id);
  const notes: string[] = [];

  // A suffix such as `[1m]` asks for a larger context, and is no part of the name.
  let model = (request.lenient ? request.model?.replace(/^inherit$|\[\d+[km]\]$/i, '') : request.model) || undefined;
  if (model !== undefined && !find(model)) {
    const near = request.lenient ? matchModel(model, roster) : undefined;
    if (near === undefined && !(request.lenient && (request.anyModel || SIZES.test(model))))
      throw unknownModel(model, roster, backend);
    model = near;
    if (model === undefined)
      notes.push(`${backend.name} has no model like "${request.model}", so the default one is used.`);
  }
  if (model === undefined && agent.model !== undefined && !find(agent.model))
    throw unknownModel(agent.model, roster, backend, `, which the agent "${name}" names`);

  let effort = request.effort || undefined;
  const used = find(model ?? agent.model ?? roster.defaultModel);
  if (effort !== undefined && used) {
    effort = used.efforts.find((other) => other.toLowerCase() === request.effort?.toLowerCase());
    const hint = used.efforts.length > 0 ? `It has: ${used.efforts.join(', ')}.` : 'It has none, so remove "effort".';
    if (effort === undefined && !request.lenient)
      throw new BatonError('unknown-effort', `The model ${used.id} has no effort "${request.effort}". ${hint}`);
    if (effort === undefined) notes.push(`The model ${used.id} has no effort "${request.effort}", so that is ignored.`);
  }
  return { agent: name, model, effort, notes };
}
