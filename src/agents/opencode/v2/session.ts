import type { AgentInfo, ModelRef, OpenCodeClient, SessionInfo } from '@opencode/client';
import { BatonError } from '../../../model/errors.ts';
import type { AgentReply, Session, SessionRequest } from '../../backend.ts';
import { sessionRules } from '../common/session-rules.ts';
import { replyOf } from './client.ts';
import { rulesOf } from './mcp-setup.ts';
import { waitForMcp } from './mcp-wait.ts';
import { type Connection, runPrompt } from './prompt.ts';
import { steer } from './steer.ts';

export function findSession(client: OpenCodeClient, sessionID: string): Promise<SessionInfo> {
  return client.session.get({ sessionID }).catch(() => {
    throw new BatonError(
      'unknown-session',
      `OpenCode has no session "${sessionID}". Give an agent step's id in "session".`,
    );
  });
}

/** An effort is part of a model's name here, so a step with only an effort must name its model too. */
async function modelFor(
  client: OpenCodeClient,
  { model, effort, directory }: SessionRequest,
  agent: AgentInfo,
  earlier: SessionInfo | undefined,
): Promise<ModelRef | undefined> {
  if (model !== undefined) {
    const [providerID = '', ...rest] = model.split('/');
    return { providerID, id: rest.join('/'), variant: effort };
  }
  if (agent.model) return { ...agent.model, variant: effort ?? agent.model.variant };
  const fallback =
    earlier?.model ?? (effort && (await replyOf(client.model.default({ location: { directory } }))).data);
  return fallback ? { providerID: fallback.providerID, id: fallback.id, variant: effort } : undefined;
}

export async function openSession(
  connection: Connection,
  request: SessionRequest,
  agent: AgentInfo,
  earlier?: SessionInfo,
): Promise<Session> {
  const { session } = connection.client;
  const { title, directory, system = '', maxTokens = 0, readOnly, fence } = request;
  const model = await modelFor(connection.client, request, agent, earlier);
  const settings = {
    permissions: sessionRules(rulesOf(agent.permissions), request).map(({ name, ...rule }) => ({
      ...rule,
      action: name,
    })),
    metadata: { ...earlier?.metadata, baton: { system, maxTokens, readOnly, ...(fence && { fence }) } },
  };

  async function resume({ id: sessionID, agent: last }: SessionInfo): Promise<{ id: string }> {
    if (last !== agent.id) await session.switchAgent({ sessionID, agent: agent.id });
    if (model) await session.switchModel({ sessionID, model });
    await session.update({ sessionID, ...settings });
    return { id: sessionID };
  }

  // A session without a title costs a model call to make one up.
  const { id } = await replyOf(
    earlier ? resume(earlier) : session.create({ ...settings, location: { directory }, title, agent: agent.id, model }),
  );
  let reply: Promise<AgentReply>;
  return {
    id,
    directory,
    async prompt(text, observer, signal) {
      if (!readOnly) await waitForMcp(connection.client, directory, signal);
      return (reply = runPrompt(connection, { sessionID: id, text }, observer, signal));
    },
    steer: (text, added) => steer(connection.client, { sessionID: id, text }, added, reply),
  };
}
