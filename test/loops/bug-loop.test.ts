import { execFileSync } from 'node:child_process';
import { afterAll, expect, test } from 'vitest';
import { baton } from '../support/cli.ts';
import { call, never } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { workspace } from '../support/workspace.ts';

const opencode = await offlineOpenCode();
const { model } = opencode;
afterAll(() => opencode.close());

const TEST = "require('assert').equal(require('./add.js')(2, 3), 5);\n";
const patch = (sum) => call('write', { filePath: 'add.js', content: `module.exports = (a, b) => ${sum};\n` });
/** It fits the contract of each phase. */
const REPORT = JSON.stringify({
  ...{ reproduced: true, command: 'node test.js', expected: '5', actual: '-1', cause: 'a minus', confirmed: true },
  ...{ evidence: 'seen', test: 'test.js', failsWithoutPatch: true, result: 'passed' },
});

test('the bug loop goes CONTINUE, is killed between its rounds, and goes on to STOP with no phase repeated', async () => {
  const space = workspace({ 'add.js': 'module.exports = (a, b) => a - b;\n', 'test.js': TEST }, opencode.env);
  execFileSync('git', ['init', '-q'], { cwd: space.root });
  model.on('# Phase', REPORT);
  model.on('"patch", round 1', patch('a * b'), 'Patched.');
  model.on('"verify-goal", round 1', '{"verdict":"CONTINUE","gaps":["add.js multiplies"],"phase":"patch"}');
  model.on('"patch", round 2', { until: never }, patch('a + b'), 'Patched again.');
  model.on('"verify-goal", round 2', '{"verdict":"STOP"}');

  const first = baton(space, ['run', 'loop-bug', 'goal=2 + 3 is not 5', 'check=node test.js']);
  await expect.poll(() => model.requests('round 2'), { timeout: 60_000 }).toHaveLength(1);
  first.child.kill('SIGKILL');
  await first;
  const before = model.requests('", round 1').length;
  const [{ runId }] = await (await space.app()).runs();

  const { code, json } = await baton(space, ['resume', runId, '--json']);
  expect([code, json.result]).toMatchObject([0, { verified: true, rounds: 2 }]);
  expect(space.read('add.js')).toContain('a + b');
  expect(model.requests('", round 1')).toHaveLength(before);
  expect(model.requests('"reproduce", round')).toHaveLength(1);
  expect(model.requests('"patch", round 2').at(-1).prompt).toMatch(/- add.js multiplies\n- The check must pass/);
  expect(model.requests('"verify-goal", round 2')[0].prompt).toMatch(
    /-module.exports = \(a, b\) => a - b;[^]*exited with 0/,
  );
});

test('outside git the verifier reads the files, and the bounds still hold', async () => {
  const space = workspace({}, opencode.env);
  space.define('plain', { maxRounds: 1, phases: [{ id: 'work' }] });
  model.on('No diff can be made here', '{"verdict":"CONTINUE","gaps":["more"]}');
  const app = await space.app();
  const runId = await app.start({ workflow: 'loop-plain', inputs: { goal: 'g' }, source: 'test' });
  expect((await app.settled(runId)).questions[0].message).toMatch(/after 1 round[^]*- more/);
  await app.stopLoop(runId);
  expect(await app.settled(runId)).toMatchObject({ unverified: true, result: { verified: false } });
  await expect(app.stopLoop(runId)).rejects.toThrow('already ended');
});
