import type { AgentInfo } from '@opencode/client';
import { BatonError } from '../../../model/errors.ts';
import type { Roster } from '../../../model/steps/agent-catalog.ts';
import { Memo } from '../../../system/memo.ts';
import type { Backend, Launch } from '../../backend.ts';
import { startServer } from '../server-process.ts';
import { echoTools } from '../tools/tool-session.ts';
import { checkSettings } from './check-settings.ts';
import { connect } from './client.ts';
import { collect } from './collect.ts';
import { openEventFeed } from './events.ts';
import { readMcpSetup } from './mcp-setup.ts';
import { withPlugin } from './plugin.ts';
import { readAgents, readEquipment, readRoster } from './roster.ts';
import { findSession, openSession } from './session.ts';
import { toolDriver } from './tool-driver.ts';
import { withToolPlugin } from './tool-plugin.ts';

/** Signing in adds models to a running server, and changes no file that Baton watches. */
const ROSTER_MS = 1000;

/** The server needs no farewell: at a signal it ends its sessions and their commands. */
export async function start(launch: Launch): Promise<Backend> {
  const server = await startServer({
    ...launch,
    env: await withToolPlugin(await withPlugin(launch), launch),
  });
  const client = connect(server);
  const feed = await openEventFeed(client).catch(async (error: unknown) => {
    await server.stop();
    throw error;
  });
  const [agents, rosters] = [new Memo<AgentInfo[]>(), new Memo<Roster>(ROSTER_MS)];
  const agentsIn = (directory: string): Promise<AgentInfo[]> =>
    agents.get(directory, () => {
      checkSettings(directory, launch.env);
      return readAgents(client, directory);
    });

  return {
    address: { url: server.url, password: server.password },
    ended: feed.ended,
    tools: echoTools(launch.echo, toolDriver({ client, feed, lastWords: server.ended })),
    close: () => server.stop(),
    roster: (directory) => rosters.get(directory, async () => readRoster(client, directory, await agentsIn(directory))),
    equipment: (directory) => readEquipment(client, directory),
    mcpSetup: async (directory) => readMcpSetup(client, directory, await agentsIn(directory)),
    collect: ({ id }, since) => collect(client, id, since),
    async openSession(request) {
      const earlier = request.continues ? await findSession(client, request.continues) : undefined;
      const { directory } = earlier?.location ?? request;
      const agent = (await agentsIn(directory)).find(({ id }) => id === request.agent);
      if (!agent) throw new BatonError('unknown-agent', `OpenCode has no agent "${request.agent}" in ${directory}.`);
      return openSession({ client, feed, lastWords: server.ended }, { ...request, directory }, agent, earlier);
    },
  };
}
