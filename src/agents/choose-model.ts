import { BatonError, offer } from '../model/errors.ts';
import type { Roster } from '../model/steps/agent-catalog.ts';

export interface ModelRequest {
  agent?: string;
  model?: string;
  effort?: string;
  lenient?: boolean;
}

export interface Chosen {
  agent: string;
  model?: string;
  effort?: string;
  /** What leniency passed over, for the log. */
  notes: string[];
}

/** The model that a short name such as "sonnet" means: from the usual provider if it has one, and the newest by name. */
function matchModel(name: string, { models, defaultModel }: Roster): string | undefined {
  const short = name.toLowerCase().replace(/^[^/]*\//, '');
  const ids = models.map(({ id }) => id).sort((one, other) => other.localeCompare(one, 'en', { numeric: true }));
  const exact = ids.filter((id) => id.toLowerCase().endsWith(`/${short}`));
  const fitting =
    exact.length > 0 ? exact : ids.filter((id) => id.slice(id.indexOf('/')).toLowerCase().includes(short));
  const usual = `${defaultModel?.split('/')[0]}/`;
  return fitting.find((id) => id === defaultModel) ?? fitting.find((id) => id.startsWith(usual)) ?? fitting[0];
}

function unknownModel(name: string, { models }: Roster, whose = ''): BatonError {
  const ids = models.map(({ id }) => id);
  const hint = offer(ids.find((id) => id.endsWith(`/${name}`)) ?? name, ids);
  return new BatonError(
    'unknown-model',
    `OpenCode has no model "${name}"${whose}.${hint || ' Add a provider with "opencode auth login".'}`,
  );
}

/** Checks names, because OpenCode's own reply to a wrong one does not say what is wrong, or ignores it. */
export function choose(wish: ModelRequest, roster: Roster): Chosen {
  const name = wish.agent ?? roster.defaultAgent;
  const agent = roster.agents.find((other) => other.name === name);
  if (!agent) {
    const known = roster.agents.filter(({ hidden }) => !hidden).map((other) => other.name);
    throw new BatonError('unknown-agent', `OpenCode has no agent "${name}".${offer(name, known)}`);
  }
  const find = (id: string | undefined): Roster['models'][number] | undefined =>
    roster.models.find((other) => other.id === id);
  const notes: string[] = [];

  let model = wish.model || undefined;
  if (model !== undefined && !find(model)) {
    if (!wish.lenient) throw unknownModel(model, roster);
    model = matchModel(model, roster);
    if (model === undefined) notes.push(`OpenCode has no model like "${wish.model}", so the default one is used.`);
  }
  if (model === undefined && agent.model !== undefined && !find(agent.model))
    throw unknownModel(agent.model, roster, `, which the agent "${name}" names`);

  let effort = wish.effort || undefined;
  const used = find(model ?? agent.model ?? roster.defaultModel);
  if (effort !== undefined && used) {
    effort = used.efforts.find((other) => other.toLowerCase() === wish.effort?.toLowerCase());
    const hint = used.efforts.length > 0 ? `It has: ${used.efforts.join(', ')}.` : 'It has none, so remove "effort".';
    if (effort === undefined && !wish.lenient)
      throw new BatonError('unknown-effort', `The model ${used.id} has no effort "${wish.effort}". ${hint}`);
  }
  return { agent: name, model, effort, notes };
}
