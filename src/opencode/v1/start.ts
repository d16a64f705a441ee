import { createOpencodeClient } from '@opencode-ai/sdk/v2/client';
import type { Backend, Launch } from '../backend.ts';
import { startServer } from '../server-process.ts';
import { dataOf } from './errors.ts';
import { openEventFeed } from './event-feed.ts';
import { withPlugin } from './plugin.ts';
import { resolveRequest } from './resolve-request.ts';
import { runTurn } from './turn.ts';

/** Starts OpenCode 1. (The `v2` in the SDK's path is the version of the client.) */
export async function startV1(launch: Launch): Promise<Backend> {
  const server = await startServer(
    { ...launch, env: await withPlugin(launch.env, launch.stateDir) },
    '/global/dispose',
  );
  const connection = { baseUrl: server.url, headers: server.headers };
  const feed = await openEventFeed(createOpencodeClient(connection));

  return {
    ended: feed.ended,
    close: () => server.stop(),
    async openSession(request) {
      const client = createOpencodeClient({ ...connection, directory: request.directory });
      const { agent, model, permission } = await resolveRequest(client, request);
      // A session without a title costs a model call to make one up.
      const { id } = await dataOf(client.session.create({ title: request.title, permission }));
      return {
        id,
        prompt(text, observer, signal) {
          const parts = [{ type: 'text' as const, text }];
          const prompt = { sessionID: id, agent, model, system: request.system, parts };
          return runTurn({ client, feed, lastWords: server.ended }, prompt, observer, signal);
        },
      };
    },
  };
}
