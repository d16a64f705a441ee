import type { Backend, Launch } from '../backend.ts';
import { startServer } from '../server-process.ts';
import { connect, replyOf } from './client.ts';
import { openEventFeed } from './events.ts';
import { withPlugin } from './plugin.ts';
import { resolveRequest } from './resolve-request.ts';
import { runTurn } from './turn.ts';

/** Starts OpenCode 2, which needs no farewell: at a signal it ends its sessions and their commands. */
export async function startV2(launch: Launch): Promise<Backend> {
  const server = await startServer({ ...launch, env: await withPlugin(launch.env, launch.stateDir) });
  const client = connect(server);
  const feed = await openEventFeed(client);
  const connection = { client, feed, lastWords: server.ended };

  return {
    ended: feed.ended,
    close: () => server.stop(),
    async openSession(request) {
      const { directory, title, system = '' } = request;
      const settings = await resolveRequest(client, request);
      const { id } = await replyOf(
        client.session.create({ ...settings, location: { directory }, title, metadata: { baton: { system } } }),
      );
      return { id, prompt: (text, observer, signal) => runTurn(connection, { sessionID: id, text }, observer, signal) };
    },
  };
}
