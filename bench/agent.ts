import { createOpencodeClient } from '@opencode-ai/sdk/v2/client';
import { startServer } from '../src/agents/opencode/common/server-process.ts';
import { offlineOpenCode } from '../test/support/opencode.ts';
import { fan, openBench, scratch, sideBySide, type Suite } from './measure.ts';

export const agent: Suite = async function* () {
  // Each has its own store of sessions, so that neither waits for the other's writes.
  const start = (): ReturnType<typeof offlineOpenCode> => offlineOpenCode({}, 1, { knowsAllModels: true });
  const [ours, theirs] = [await start(), await start()];
  const bench = await openBench(ours.env);
  const env = { ...process.env, ...theirs.env };
  const launch = { program: env.BATON_OPENCODE!, env, stateDir: scratch(), signal: new AbortController().signal };
  const server = await startServer(launch, '/global/dispose');
  const client = createOpencodeClient({ baseUrl: server.url, headers: server.headers, directory: scratch() });

  async function bare(): Promise<void> {
    const { data } = await client.session.create({ title: 'Bare' }, { throwOnError: true });
    const parts = [{ type: 'text' as const, text: 'Hello' }];
    await client.session.prompt({ sessionID: data.id, agent: 'build', parts }, { throwOnError: true });
  }

  for (const width of [1, 8]) {
    const steps = bench.job(`agents${width}`, fan(width, { type: 'agent', agent: 'build', prompt: 'Hello' }));
    const [baton, baseline] = await sideBySide(9, steps, () => Promise.all(Array.from({ length: width }, bare)));
    const work = width === 1 ? 'One agent step' : `${width} agent steps at once`;
    yield { work, baton, baseline, beside: "the SDK's create and prompt", target: 1.15 };
  }
  await Promise.all([bench.app.close(), server.stop()]);
  await Promise.all([ours.close(), theirs.close()]);
};
