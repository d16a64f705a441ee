import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { asRepository } from '../git/repository.ts';
import { baton } from '../support/cli.ts';
import { ECHO, scene, script, threadCount } from './scene.ts';

test('a script waits for an approval while parked, and another process goes on with it', async () => {
  const { ws, run, settled, ran } = scene();
  const parked = await run(
    `${ECHO} log('once'); return [await echo('a'), (await workflow('gate')).data, await echo('{{b}}')]`,
  );
  expect(parked.status).toBe('suspended');
  expect((await baton(ws, ['resume', parked.runId])).code).toBe(0);
  expect(await settled(parked.runId)).toMatchObject({ value: ['a', { approved: true }, '{{b}}'], log: 'once\n' });
  expect(ran()).toEqual(['a', '{{b}}']);
});

test('the rerun of an edited script reuses its finished calls, as the plan says', async () => {
  const { run, rerun, ran } = scene();
  const over = (list, end = 'all') => `${ECHO} const all = await Promise.all(${list}.map(echo)); return ${end}`;
  const first = await run(over(`['a', 'b', 'a']`));
  const same = await rerun(first);
  expect(same).toMatchObject({ plan: { fate: 'reused' }, steps: { s: { reused: true } }, value: ['a', 'b', 'a'] });

  const otherResult = await rerun(first, over(`['a', 'b', 'a']`, 'all.join()'));
  expect([otherResult.plan.fate, otherResult.steps.s.reused, otherResult.value]).toEqual(['runs', undefined, 'a,b,a']);

  const edited = await rerun(first, over(`['c', 'b', 'a', 'a', 'a']`, 'echo(all.join())'));
  expect(edited.value).toBe('c,b,a,a,a');
  // Three calls, and the step inside each.
  expect(edited.plan).toMatchObject({ fate: 'runs', reused: 6 });
  expect(edited.calls.filter(({ detail }) => detail.reused)).toHaveLength(3);
  expect(ran().slice(3).sort()).toEqual(['a', 'c', 'c,b,a,a,a']);
  // The one that is kept warm for the next script.
  await expect.poll(threadCount, { timeout: 10_000 }).toBe(1);
});

test('a secret is in neither the log nor the journal', async () => {
  const { ws, run } = scene();
  const token = 'hunter2-very-secret';
  const report = await run(`${ECHO} log(args.token); throw new Error(await echo(args.token))`, {
    workflow: { inputs: { token: 'string' }, secrets: ['token'] },
    inputs: { token },
  });
  expect([ws.read('ran'), report.log, report.error]).toEqual([`${token}\n`, '***\n', expect.stringContaining('***')]);
  const files = readdirSync(ws.stored(), { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  for (const { parentPath, name } of files) expect(readFileSync(join(parentPath, name), 'latin1')).not.toContain(token);
});

test('a missing OpenCode stops only a script that calls an agent, before it starts', async () => {
  const { start, value } = scene({ BATON_OPENCODE: '/no/such/opencode' });
  await expect(start(`await agent('x')`)).rejects.toThrow(/opencode/i);
  expect(await value(`// agent('x')\nfor (const agent of ['agent()']) return agent`)).toBe('agent()');
});

test('a script that may change files and reach an approval is reviewable', async () => {
  const { ws } = scene();
  asRepository(ws);
  const isReviewable = async (...steps) => {
    const { runId } = await ws.run(steps);
    return (await (await ws.app()).run(runId)).reviewable === true;
  };
  const gate = { id: 'gate', type: 'suspend' };
  expect(await isReviewable(script(`await workflow('gate')`))).toBe(true);
  expect(await isReviewable(script('await merge([])'), gate)).toBe(true);
  expect(await isReviewable(script('return "merge()"'), gate)).toBe(false);
});
