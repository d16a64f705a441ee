import { expect, onTestFinished } from 'vitest';
import { emptyRun, foldRun } from '../../src/model/run/fold-run.ts';
import { workspace } from '../support/workspace.ts';

/** A workspace in which to run workflows of one agent step. */
export function agentWorkspace(env: Record<string, string>, files = {}, atEnd = onTestFinished) {
  const space = workspace(files, env, atEnd);
  let serial = 0;

  async function start(step: object, opening = space.app()) {
    const workflow = `ask-${++serial}`;
    space.define(workflow, [{ id: 'ask', type: 'agent', ...step }]);
    const app = await opening;
    const runId = await app.start({ workflow, source: 'test' });
    const log = async () => (await app.log(runId, 'main/ask', 0)).text;
    return {
      log,
      runId,
      /** What the step asks, once it asks so many things. */
      async questions(count = 1) {
        const open = async () => {
          const state = emptyRun();
          foldRun(state, await app.batches(runId, 0));
          return [...state.questions.values()];
        };
        await expect.poll(open, { timeout: 60_000 }).toHaveLength(count);
        return open();
      },
      answer: (choice, data?) => app.resume(runId, { choice, data }),
      cancel: () => app.cancel(runId),
      done: async () => ({ ...(await app.settled(runId)).steps.ask!, log: await log() }),
    };
  }

  return { ...space, start, ask: async (step: object) => (await start(step)).done() };
}
