import { expect, test } from 'vitest';
import { baton } from '../support/cli.ts';
import { httpServer } from '../support/http-server.ts';
import { sql } from '../support/sql.ts';
import { js, sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

test.each([
  ['cd nowhere\ntouch ran', {}, 'nowhere'],
  ['cd nowhere; touch ran', {}, 'nowhere'],
  ['echo a | grep b\ntouch ran', {}, '|| true'],
  ['false | cat\ntouch ran', { shell: 'bash' }, 'exit code 1'],
])('%j %j stops at the command that fails', async (command, more, said) => {
  const ws = workspace();
  expect((await ws.run([sh('a', command, more)])).error).toContain(said);
  expect(ws.exists('ran')).toBe(false);
});

test.each([
  ['cd nowhere\necho on', { failOnError: false }, 0],
  ['test -e nowhere && exit 1\ngrep a /dev/null || true\nif false; then exit 1; fi\necho on', {}, 0],
  ['false | echo on', {}, 0],
  ['false\n[[ a == a ]] && false | echo on', { shell: 'bash', failOnError: false }, 1],
])('%j %j goes on', async (command, more, exitCode) => {
  expect((await workspace().run([sh('a', command, more)])).result).toMatchObject({ stdout: 'on', exitCode });
});

const data = js('a', 'return { text: "N/A", none: null, n: 3, list: [{}], map: {} }');
const when = (condition, id = 'b') => sh(id, 'touch ran', { condition });

test.each([
  ['steps.a.result.none.v == "go"', '{{steps.a.result.none.v}} has no value: it looks for "v" in null'],
  ['!steps.a.result.text.go', '{{steps.a.result.text.go}} has no value: it looks for "go" in text'],
  ['steps.a.result.n.go', 'in a number'],
  ['steps.a.result.list.go', 'in a list'],
  ['steps.a.result.text < 80', '"<" cannot compare "N/A" with 80'],
])('{{%s}} cannot be judged, and fails its step', async (expression, said) => {
  const ws = workspace();
  const { status, steps } = await ws.run([data, when(`{{${expression}}}`)]);
  expect([status, steps.b.status, ws.exists('ran')]).toEqual(['failed', 'failed', false]);
  expect(steps.b.error).toContain(`The condition {{${expression}}} cannot be judged.`);
  expect(steps.b.error).toContain(said);
});

test('a condition that can be judged skips its step, and says what it read', async () => {
  const cases = {
    'steps.a.result.map.v.w == 1': 'steps.a.result.map.v.w has no value',
    'steps.a.result.list[1].v': 'steps.a.result.list[1].v has no value',
    'steps.a.result.text.go ?? false': 'steps.a.result.text.go has no value',
    'steps.a.result.none && steps.a.result.none.v': 'steps.a.result.none is null',
    'steps.a.result.none > 1': 'steps.a.result.none is null',
    'steps.s0.stdout.v > 1': 'steps.s0.stdout.v is of a skipped step',
    'steps.a.result.n > 3 || !steps.a.result.text': 'steps.a.result.n is 3 and steps.a.result.text is "N/A"',
    '!inputs.long': 'inputs.long is text that is too long to show',
  };
  const conditions = Object.keys(cases).map((expression, index) => when(`{{${expression}}}`, `s${index}`));
  const { steps } = await workspace().run([data, ...conditions], { long: 'x'.repeat(200) });
  expect(conditions.map(({ id }) => steps[id].reason)).toEqual(
    Object.entries(cases).map(([expression, facts]) => `${facts}, so {{${expression}}} is false`),
  );
});

test('why a step was skipped shows in progress, in `status` and in JSON, with secrets masked', async () => {
  const ws = workspace({}, { API_TOKEN: 'short' });
  const condition = '{{inputs.key == env.API_TOKEN}}';
  ws.define('w', { inputs: { key: 'string' }, secrets: ['key'], steps: [when(condition)] });
  const reason = `inputs.key is "***" and env.API_TOKEN is ***, so ${condition} is false`;
  const { json, stderr } = await baton(ws, ['run', 'w', 'key=open "sesame"', '--json']);
  expect(json.steps.b).toMatchObject({ status: 'skipped', reason });
  expect(stderr).toContain(`- b skipped · ${reason}`);
  expect((await baton(ws, ['status', json.runId])).stdout).toContain(`- b  skipped  ${reason}`);
});

test('a run that began under the first revision goes on as it was written for', async () => {
  const ws = workspace();
  const app = await ws.app();
  const { runId } = await ws.run([
    { id: 'gate', type: 'suspend' },
    sh('a', 'false\necho on'),
    when('{{steps.a.stdout.go || steps.a.stdout > 1}}'),
  ]);
  sql(ws, "UPDATE baton_batches SET body = json_remove(body, '$.revision') WHERE id % (1 << 32) = 0");
  await app.resume(runId);
  expect(await app.settled(runId)).toMatchObject({ status: 'completed', steps: { b: { status: 'skipped' } } });
});

async function refused(headers, retry) {
  const { url, requests } = await httpServer((_, response) => response.writeHead(429, headers).end());
  const ws = workspace();
  const app = await ws.app();
  return { ws, app, requests, runId: await ws.start([{ id: 'a', type: 'http', url, retry }]) };
}

test.each([
  [{ 'retry-after': '600' }, 10],
  [{ 'retry-after': 'Sun, 06 Nov 1994 08:59:37 GMT', date: 'Sun, 06 Nov 1994 08:49:37 GMT' }, 10],
  [{ 'retry-after': 'Sun Nov  6 08:59:37 1994', date: 'Sun, 06 Nov 1994 08:49:37 GMT' }, 10],
  [{ 'retry-after': '1' }, 600_000],
  [{ 'retry-after': 'soon 1' }, 600_000],
])('%j with a delay of %i puts the next try off for ten minutes, across a restart', async (headers, delay) => {
  const { ws, app, runId, requests } = await refused(headers, { attempts: 3, delay });
  await expect.poll(async () => (await app.step(runId, 'a'))?.until).toBeDefined();
  const { until, tries } = await app.step(runId, 'a');
  expect(Math.round((until - tries[0].endedAt) / 60_000)).toBe(10);
  await app.close();
  const next = await ws.open();
  await next.resume(runId);
  expect((await next.step(runId, 'a')).until).toBe(until);
  await next.cancel(runId);
  expect([(await next.settled(runId)).status, requests.length]).toEqual(['cancelled', 1]);
});

test('a Retry-After past the bound fails the step at once, and says so', async () => {
  const { app, runId, requests } = await refused({ 'retry-after': '3600' }, { attempts: 3 });
  expect((await app.settled(runId)).error).toContain('Retry-After asks for 1 h 0 min, and Baton waits 15 min');
  expect(requests).toHaveLength(1);
});
