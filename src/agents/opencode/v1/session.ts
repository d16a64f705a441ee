import type { Agent, Message, OpencodeClient, Part, PermissionRule } from '@opencode-ai/sdk/v2/client';
import { BatonError } from '../../../model/errors.ts';
import type { Session, SessionPlace, SessionRequest, AgentReply } from '../../backend.ts';
import { cutOffTurn, type Said } from '../common/cut-off-turn.ts';
import { usageOf } from '../common/messages.ts';
import { sessionRules } from '../common/session-rules.ts';
import { dataOf } from './errors.ts';
import { runPrompt, type Connection, type Prompt } from './prompt.ts';
import { steer } from './steer.ts';
import { modelOf, Transcript } from './transcript.ts';

const TOOL_NAMES = new Map([
  ['shell', 'bash'],
  ['subagent', 'task'],
]);

function rulesOf(agent: Agent, request: SessionRequest): PermissionRule[] | undefined {
  const own = agent.permission.map(({ permission, pattern, action }) => ({
    name: permission,
    resource: pattern,
    effect: action,
  }));
  const rules = sessionRules(own, request, TOOL_NAMES);
  if (rules.length === 0) return undefined;
  return rules.map(({ name, resource, effect }) => ({ permission: name, pattern: resource, action: effect }));
}

/** A session's own directory, which need not be the client's. */
export async function placeOf(client: OpencodeClient, id: string): Promise<SessionPlace> {
  const { data } = await client.session.get({ sessionID: id });
  if (data?.id === id) return { id, directory: data.directory };
  throw new BatonError('unknown-session', `OpenCode has no session "${id}". Give an agent step's id in "session".`);
}

export async function openSession(connection: Connection, request: SessionRequest, agent: Agent): Promise<Session> {
  const { client } = connection;
  const { continues, title, directory, system, effort: variant, maxTokens, readOnly } = request;
  const permission = rulesOf(agent, request);
  if (continues && permission) await dataOf(client.session.update({ sessionID: continues, permission }));
  // A session without a title costs a model call to make one up.
  const id = continues ?? (await dataOf(client.session.create({ title, permission }))).id;
  // Rules can only be added to, but a prompt's `tools` replaces them all. This one names no tool.
  const tools = continues && !permission ? { baton_reset: true } : undefined;
  const [providerID = '', ...rest] = request.model?.split('/') ?? [];
  const model = request.model === undefined ? undefined : { providerID, modelID: rest.join('/') };
  // A prompt has no fields for these, so Baton's plugin reads them here.
  const reading = readOnly ? permission!.filter((rule) => rule.permission === 'read') : undefined;
  const metadata = { baton: { maxTokens, reading, fence: request.fence } };
  const promptOf = (text: string): Prompt => {
    const parts = [{ type: 'text' as const, text, metadata }];
    return { sessionID: id, agent: agent.name, model, variant, system, tools, parts };
  };
  let reply: Promise<AgentReply>;
  return {
    id,
    directory,
    prompt: (text, observer, signal) => (reply = runPrompt(connection, promptOf(text), observer, signal)),
    steer: (text, added) => steer(client, promptOf(text), added, reply),
  };
}

function saidIn({ info, parts }: { info: Message; parts: Part[] }): Said {
  if (info.role === 'user')
    return { characters: parts.reduce((sum, part) => sum + (part.type === 'text' ? part.text.length : 0), 0) };
  const reachedModel = parts.length > 0 && (info.error?.name ?? 'MessageAbortedError') === 'MessageAbortedError';
  return { model: modelOf(info), usage: usageOf(info), at: info.time.created, reachedModel };
}

async function inputPriceOf(client: OpencodeClient, model: string): Promise<number | undefined> {
  const { providers } = await dataOf(client.config.providers());
  const provider = providers.find(({ id }) => model.startsWith(`${id}/`));
  return provider?.models[model.slice(provider.id.length + 1)]?.cost.input;
}

export async function collect(client: OpencodeClient, id: string, since: number): Promise<AgentReply> {
  const transcript = new Transcript(id, () => {});
  let answered = false;
  const cutOff: AgentReply['cutOff'] = [];
  const sessionIds = [id];
  for (const sessionID of sessionIds) {
    const messages = await dataOf(client.session.messages({ sessionID }));
    for (const { info, parts } of messages)
      if (info.role === 'assistant' && info.time.created >= since) transcript.addMessage(info, parts);
    cutOff.push(...(await cutOffTurn(messages.map(saidIn), since, (model) => inputPriceOf(client, model))));
    if (sessionID === id) answered = messages.at(-1)?.info.role === 'assistant';
    sessionIds.push(...(await dataOf(client.session.children({ sessionID }))).map((child) => child.id));
  }
  return { ...transcript.reply(answered ? undefined : 'The last prompt has no answer.'), cutOff };
}
