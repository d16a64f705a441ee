import { afterAll, expect, test } from 'vitest';
import { offlineOpenCode } from '../support/opencode.ts';
import { scene } from './scene.ts';

const opencode = await offlineOpenCode();
afterAll(() => opencode.close());

test('of 20 agents 2 fail, and the rerun calls and pays the model twice', async () => {
  const { model } = opencode;
  const { ws, rerun } = scene(opencode.env);
  for (const item of [4, 11]) model.on(`Judge ${item}.`, { status: 400, text: 'refused' }, 'fine');
  const steps = [...Array(20).keys()].map((item) => ({
    id: `a${item}`,
    type: 'agent',
    prompt: `Judge ${item}.`,
    after: [],
  }));
  const first = await ws.run(steps);
  expect(Object.values(first.steps).filter(({ status }) => status === 'completed')).toHaveLength(18);
  const second = await rerun(first);
  expect([second.status, model.requests('Judge').length]).toEqual(['completed', 22]);
  expect(second.tokens).toBe(second.steps.a4.output.tokens + second.steps.a11.output.tokens);
  expect(second.cost).toBeCloseTo(second.steps.a4.output.cost + second.steps.a11.output.cost, 9);
});
