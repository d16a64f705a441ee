import { onTestFinished } from 'vitest';
import { workspace } from '../support/workspace.ts';

/** A workspace in which to run workflows of one agent step. */
export function agentWorkspace(env: Record<string, string>, files = {}, atEnd = onTestFinished) {
  const space = workspace(files, env, atEnd);
  let serial = 0;

  async function start(step: object) {
    const workflow = `ask-${++serial}`;
    space.define(workflow, [{ id: 'ask', type: 'agent', ...step }]);
    const app = await space.app();
    const runId = await app.start({ workflow, source: 'test' });
    const log = async () => (await app.log(runId, 'main/ask', 0)).text;
    return {
      log,
      cancel: () => app.cancel(runId),
      done: async () => ({ ...(await app.settled(runId)).steps.ask!, log: await log() }),
    };
  }

  return { ...space, start, ask: async (step: object) => (await start(step)).done() };
}
