import { dirname } from 'node:path';
import { createOpencodeClient, type Agent, type OpencodeClient } from '@opencode-ai/sdk/v2/client';
import { BatonError } from '../../../model/errors.ts';
import type { Roster } from '../../../model/steps/agent-catalog.ts';
import { Memo } from '../../../system/memo.ts';
import { startServer } from '../common/server-process.ts';
import type { OpenCodeServer, Driver, ServerOptions } from '../common/server.ts';
import { echoTools } from '../tools/tool-session.ts';
import { dataOf } from './errors.ts';
import { openEventFeed } from './event-feed.ts';
import { readMcpSetup } from './mcp-setup.ts';
import { withPlugin } from './plugin.ts';
import { readEquipment, readRoster } from './roster.ts';
import { collect, openSession, placeOf } from './session.ts';
import { skippingInstall } from './skip-install.ts';
import { toolDriver } from './tool-driver.ts';
import { withToolPlugin } from './tool-plugin.ts';

async function start(options: ServerOptions): Promise<OpenCodeServer> {
  const server = await startServer(
    { ...options, env: await withToolPlugin(await withPlugin(options), options) },
    '/global/dispose',
  );
  const clientIn = (directory?: string): OpencodeClient =>
    createOpencodeClient({ baseUrl: server.url, headers: server.headers, directory });
  const feed = await openEventFeed(clientIn()).catch(async (error: unknown) => {
    await server.stop();
    throw error;
  });
  const [agents, rosters] = [new Memo<Agent[]>(), new Memo<Roster>()];
  const agentsIn = (directory: string): Promise<Agent[]> =>
    agents.get(directory, () =>
      skippingInstall(directory, dirname(options.stateDir), () => dataOf(clientIn(directory).app.agents())),
    );

  return {
    address: { url: server.url, password: server.password },
    ended: feed.ended,
    tools: echoTools(options.echo, toolDriver(clientIn, feed, server.ended)),
    close: () => server.stop(),
    roster: (directory) => rosters.get(directory, () => readRoster(clientIn(directory), agentsIn(directory))),
    equipment: (directory) => readEquipment(clientIn(directory)),
    mcpSetup: (directory) => readMcpSetup(clientIn(directory), agentsIn(directory)),
    collect: ({ id, directory }, since) => collect(clientIn(directory), id, since),
    leave(directory, signal) {
      for (const memo of [agents, rosters]) memo.delete(directory);
      return dataOf(clientIn(directory).instance.dispose({}, { signal }));
    },
    async openSession(request) {
      const { directory } = request.continues ? await placeOf(clientIn(request.directory), request.continues) : request;
      const agent = (await agentsIn(directory)).find(({ name }) => name === request.agent);
      if (!agent) throw new BatonError('unknown-agent', `OpenCode has no agent "${request.agent}" in ${directory}.`);
      const connection = { client: clientIn(directory), feed, finalOutput: server.ended };
      return openSession(connection, { ...request, directory }, agent);
    },
  };
}

/** OpenCode 1. (The `v2` in the SDK's path is the version of the client.) */
export const v1: Driver = {
  start,
  chat({ id, directory }, server): ReturnType<Driver['chat']> {
    if (!server) return { args: [directory, '--session', id], env: {} };
    return {
      args: ['attach', server.url, '--dir', directory, '--session', id],
      env: { OPENCODE_SERVER_USERNAME: 'opencode', OPENCODE_SERVER_PASSWORD: server.password },
    };
  },
};
