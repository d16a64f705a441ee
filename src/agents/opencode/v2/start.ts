import type { AgentInfo } from '@opencode/client';
import { BatonError } from '../../../model/errors.ts';
import type { Roster } from '../../../model/steps/agent-catalog.ts';
import { Memo } from '../../../system/memo.ts';
import { startServer } from '../common/server-process.ts';
import type { OpenCodeServer, ServerOptions } from '../common/server.ts';
import { echoTools } from '../tools/tool-session.ts';
import { checkSettings } from './check-settings.ts';
import { connect } from './client.ts';
import { collect } from './collect.ts';
import { openEventFeed } from './event-feed.ts';
import { readMcpSetup } from './mcp-setup.ts';
import { withPlugin } from './plugin.ts';
import { readAgents, readEquipment, readRoster } from './roster.ts';
import { findSession, openSession } from './session.ts';
import { toolDriver } from './tool-driver.ts';
import { withToolPlugin } from './tool-plugin.ts';

/** Signing in adds models to a running server, and changes no file that Baton watches. */
const ROSTER_MS = 1000;

/** The server needs no shutdown request: at a signal it ends its sessions and their commands. */
export async function start(options: ServerOptions): Promise<OpenCodeServer> {
  const server = await startServer({
    ...options,
    env: await withToolPlugin(await withPlugin(options), options),
  });
  const client = connect(server);
  const feed = await openEventFeed(client).catch(async (error: unknown) => {
    await server.stop();
    throw error;
  });
  const [agents, rosters] = [new Memo<AgentInfo[]>(), new Memo<Roster>(ROSTER_MS)];
  const agentsIn = (directory: string): Promise<AgentInfo[]> =>
    agents.get(directory, () => {
      checkSettings(directory, options.env);
      return readAgents(client, directory);
    });

  return {
    address: { url: server.url, password: server.password },
    ended: feed.ended,
    tools: echoTools(options.echo, toolDriver({ client, feed, finalOutput: server.ended })),
    close: () => server.stop(),
    roster: (directory) => rosters.get(directory, async () => readRoster(client, directory, await agentsIn(directory))),
    equipment: (directory) => readEquipment(client, directory),
    mcpSetup: async (directory) => readMcpSetup(client, directory, await agentsIn(directory)),
    collect: (session, since) => collect(client, session, since),
    leave(directory, signal) {
      for (const memo of [agents, rosters]) memo.delete(directory);
      return client.debug.location.evict({ location: { directory } }, { signal });
    },
    async openSession(request) {
      const earlier = request.continues ? await findSession(client, request.continues) : undefined;
      const { directory } = earlier?.location ?? request;
      const agent = (await agentsIn(directory)).find(({ id }) => id === request.agent);
      if (!agent) throw new BatonError('unknown-agent', `OpenCode has no agent "${request.agent}" in ${directory}.`);
      return openSession({ client, feed, finalOutput: server.ended }, { ...request, directory }, agent, earlier);
    },
  };
}
