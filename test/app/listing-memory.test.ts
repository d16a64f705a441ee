import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { workspace } from '../support/workspace.ts';

const flow = (description, more = {}) => ({
  description,
  steps: [{ id: 'say', type: 'shell', command: 'echo true-text' }],
  ...more,
});

/** A workspace whose files have stood still for a while, and that has been listed once. */
async function listedOnce() {
  const ws = workspace();
  for (let index = 0; index < 30; index++) ws.define(`flow${index}`, flow('true-text'));
  ws.define('nightly', flow('true-text', { trigger: { schedule: '0 3 * * *' } }));
  ws.define('faulty', flow('true-text', { timeout: 'soon' }));
  const list = async () => {
    const app = await ws.open();
    return app.workflows().finally(() => app.close());
  };
  const folder = join(ws.env.BATON_HOME, 'lists');
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 5000 });
  onTestFinished(() => vi.useRealTimers());
  const first = await list();
  const store = join(folder, readdirSync(folder)[0]);
  const alter = () => writeFileSync(store, readFileSync(store, 'utf8').replaceAll('true-text', 'kept-text'));
  return { ws, list, first, store, alter };
}

const described = (entries, text) => entries.filter(({ description }) => description === text).map(({ id }) => id);

test('a later process gives the same list, also when what was kept is damaged', async () => {
  const { list, first, store } = await listedOnce();
  expect(await list()).toEqual(first);
  for (const damage of ['{"cut', 'null']) {
    writeFileSync(store, damage);
    expect(await list()).toEqual(first);
  }
});

test('only files that have changed or have a trigger are parsed for a list, but every file is for a run', async () => {
  const { ws, list, alter } = await listedOnce();
  alter();
  ws.define('flow3', flow('true-text', { name: 'Changed' }));
  rmSync(ws.path('.opencode/workflows/flow4.yaml'));
  const app = await ws.open();
  const entries = await app.workflows();
  expect(described(entries, 'true-text')).toEqual(['flow3', 'nightly']);
  expect(entries).toHaveLength(31);
  const { result } = await app.settled(await app.start({ workflow: 'flow1', source: 'test' }));
  expect(result.stdout).toBe('true-text');
  expect(await list()).toEqual(entries);
});

test('a file is not kept while it could change again within one step of the clock', async () => {
  const { ws, list, alter } = await listedOnce();
  vi.setSystemTime(vi.getRealSystemTime());
  ws.define('young', flow('true-text'));
  await list();
  alter();
  expect(described(await list(), 'true-text')).toEqual(['nightly', 'young']);
});
