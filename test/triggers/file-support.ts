import { expect, vi } from 'vitest';
import { workspace } from '../support/workspace.ts';

export const until = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

export const all = { id: 'all', type: 'eval', script: 'return inputs.changedFiles' };
export const one = { id: 'one', type: 'eval', script: 'return inputs.changedFile' };
/** Goes on until the test writes the file `go`. */
export const gate = { id: 'gate', type: 'shell', command: 'touch began; until [ -e go ]; do sleep 0.02; done' };

/** Enables a workflow `w` with a file trigger, beside one that `quiet` uses as a clock. */
export async function armed({ onTestFinished }, trigger, steps = [all], { files = {}, prepare = (_ws) => {} } = {}) {
  const ws = workspace({ tick: '', ...files }, {}, onTestFinished);
  prepare(ws);
  const definitions = [
    ws.define('w', { trigger: { event: 'file.change', pattern: 'src/**', ...trigger }, steps }),
    ws.define('clock', { trigger: { event: 'file.save', pattern: 'tick' }, steps: [all] }),
  ];
  const app = await ws.open({ recover: true });
  const warnings = [];
  app.watch((change) => change.type === 'error' && warnings.push(change.message));
  for (const file of definitions) await app.enable(file);
  expect(await app.firesTriggers()).toBe(true);

  const runs = async (workflowId = 'w') =>
    Promise.all((await app.runs({ workflowId, limit: 200 })).reverse().map(({ runId }) => app.run(runId)));
  const batches = async () => (await runs()).map(({ inputs }) => inputs.changedFiles.toSorted());
  return {
    ...{ ws, app, warnings, runs, batches },
    save: (name, text = String(Math.random())) => app.fileSaved(ws.write(name, text)),
    /** Resolves after two debounces, by which time earlier changes have been dealt with. */
    async quiet() {
      for (let round = 0; round < 2; round++) {
        const before = (await runs('clock')).length;
        await app.fileSaved(ws.path('tick'));
        await until(async () => expect(await runs('clock')).toHaveLength(before + 1));
      }
    },
    ran: (expected) => until(async () => expect(await batches()).toEqual(expected)),
    statuses: (expected) => until(async () => expect((await runs()).map(({ status }) => status)).toEqual(expected)),
    began: () => until(() => expect(ws.exists('began')).toBe(true)),
  };
}
