import { chmodSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { baton } from '../support/cli.ts';
import { sh } from '../support/steps.ts';
import { filesWith } from '../support/stored-bytes.ts';
import { workspace } from '../support/workspace.ts';
import { gate, lines } from './scene.ts';

const SECRET = 'tr0ub4dor-and-3';
const KEY = 'k'.repeat(32);
const withToken = (steps, type = 'string') => ({ inputs: { token: type }, secrets: ['token'], steps });
const drip = (value) => `printf '%s\\n' ${value} | fold -w1 | while read c; do printf %s "$c"; sleep 0.01; done`;

test('a secret is nowhere in clear, however it is printed, and later steps get it, after a restart too', async () => {
  const ws = workspace();
  const token = '{{inputs.token}}';
  ws.define('w', {
    ...withToken([
      sh('out', drip(token)),
      sh('err', `${drip(token)} >&2`),
      sh('big', `head -c 17000000 /dev/zero | tr '\\0' x; ${drip(token)}`),
      gate('gate', { message: `Use ${token}?`, after: ['out', 'err', 'big'] }),
      sh('use', `echo ${token} {{steps.out.stdout}} {{steps.err.stderr}} {{steps.gate.data.said}} > ran`),
      sh('fail', `echo refused ${token} >&2; exit 1`, { after: ['use'] }),
    ]),
    onFailure: [sh('tell', 'echo {{inputs.error.message}}')],
    finally: [{ id: 'read', type: 'file', action: 'read', path: `${token}.txt` }],
  });
  const first = await baton(ws, ['run', 'w', `token=${SECRET}`]);
  const app = await ws.app();
  const [{ runId, questions }] = await app.runs();
  expect(questions[0].message).toBe('Use ***?');
  expect(filesWith(ws, SECRET)).toBe('');
  const second = await baton(ws, ['resume', runId, JSON.stringify({ said: SECRET })]);
  expect(lines(ws)).toEqual([Array(4).fill(SECRET).join(' ')]);

  const report = await app.report(runId);
  expect(report).toMatchObject({
    inputs: { token: '***' },
    error: expect.stringContaining('refused ***'),
    steps: { out: { output: { stdout: '***' } }, read: { error: expect.stringContaining('***.txt') } },
  });
  expect((await app.log(runId, 'main/err', 0)).text).toBe('***');
  expect(readFileSync(report.steps.big.output.stdout.file, 'utf8').slice(-4)).toBe('x***');
  const shown = [first, second, await baton(ws, ['status', runId]), report, await app.batches(runId, 0)];
  expect(JSON.stringify(shown)).not.toContain(SECRET);
  expect(filesWith(ws, SECRET)).toBe('');
  expect(filesWith(ws, 'refused ***')).toContain('workflows.db');
});

test("a nested workflow's secret input and variables are secrets too", async () => {
  const ws = workspace({}, { INNER_TOKEN: 'from-the-environment' });
  const say = 'echo {{inputs.token}} {{env.INNER_TOKEN}} | tee -a ran';
  ws.define(
    'inner',
    withToken([sh('before', say), gate('gate', { after: ['before'] }), sh('later', say, { after: ['gate'] })]),
  );
  const inputs = { token: '{{inputs.head}}{{inputs.tail}}' };
  const outer = {
    inputs: { head: 'string', tail: 'string' },
    steps: [{ id: 'sub', type: 'workflow', workflow: 'inner', inputs }],
  };
  const { runId } = await ws.run(outer, { head: SECRET.slice(0, 5), tail: SECRET.slice(5) });
  const app = await ws.open({ env: { INNER_TOKEN: undefined } });
  await app.resume(runId);
  expect((await app.settled(runId)).result.stdout).toBe('*** ***');
  expect(lines(ws)).toEqual(Array(2).fill(`${SECRET} from-the-environment`));
  expect(filesWith(ws, SECRET) + filesWith(ws, 'from-the-environment')).toBe('');
});

test('a secret input of the wrong type is not repeated in the error', async () => {
  const ws = workspace();
  const error = await ws.start(withToken([sh('use', 'true')], 'number'), { token: SECRET }).catch(String);
  expect(error).toContain('token');
  expect(error).not.toContain(SECRET);
});

test('a variable is shown unless its name, its form or "secrets" marks it', async () => {
  const env = {
    ...{
      STAGE: 'production',
      AWS_REGION: 'eu-central-1',
      API_TOKEN: SECRET,
      PIN_TOKEN: 'q7',
      LISTED: 'abc',
      BARE: 'zyx',
    },
    DB: 'postgres://app:pw-in-the-url@db/main',
  };
  const ws = workspace({}, env);
  const say = sh('say', 'echo {{env.API_TOKEN}} {{env.DB}} $LISTED {{env.BARE}}; : {{env.PIN_TOKEN}} {{env.STAGE}}');
  const ask = gate('ask', { message: 'Deploy to {{env.STAGE}} in {{env.AWS_REGION}}?' });
  const { runId, steps, questions } = await ws.run({ secrets: ['env.LISTED', 'BARE'], steps: [say, ask] });
  expect(questions[0].message).toBe('Deploy to production in eu-central-1?');
  expect(steps.say.output.stdout).toBe('*** postgres://app:***@db/main *** ***');
  expect((await (await ws.app()).step(runId, 'say')).tries[0].summary).toMatch(/; : \*\*\* production$/);
  expect(filesWith(ws, SECRET, 'pw-in-the-url')).toBe('');
});

test('a wrong key gives a clear error and loses nothing', async () => {
  const ws = workspace({}, { WORKFLOW_ENCRYPTION_KEY: KEY });
  const steps = [gate('gate'), sh('use', 'echo {{inputs.token}} > ran', { after: ['gate'] })];
  const { runId } = await ws.run(withToken(steps), { token: SECRET });
  for (const WORKFLOW_ENCRYPTION_KEY of ['x'.repeat(32), '']) {
    const other = await ws.open({ env: { WORKFLOW_ENCRYPTION_KEY } });
    await expect(other.resume(runId)).rejects.toThrow(/another key.*WORKFLOW_ENCRYPTION_KEY/);
    expect((await other.report(runId)).status).toBe('suspended');
  }
  const app = await ws.open();
  await app.resume(runId);
  await app.settled(runId);
  expect(lines(ws)).toEqual([SECRET]);
});

test('a key that is too short is refused before the run starts', async () => {
  await expect(workspace({}, { WORKFLOW_ENCRYPTION_KEY: 'short' }).start([sh('say', 'echo short')])).rejects.toThrow(
    'too short',
  );
});

test('with its key lost, a waiting run can be cancelled and deleted, and skips its "finally"', async () => {
  const ws = workspace({}, { WORKFLOW_ENCRYPTION_KEY: KEY });
  const definition = { ...withToken([gate('gate')]), finally: [sh('tidy', 'echo tidied > ran')] };
  const [first, second] = [await ws.run(definition, { token: SECRET }), await ws.run(definition, { token: SECRET })];
  const app = await ws.open({ env: { WORKFLOW_ENCRYPTION_KEY: '' } });
  await app.cancel(first.runId);
  expect(await app.settled(first.runId)).toMatchObject({
    status: 'cancelled',
    error: expect.stringContaining('"finally" steps did not run'),
    questions: [],
    steps: { gate: { status: 'cancelled' } },
  });
  for (const { runId } of [first, second]) await app.deleteRun(runId);
  expect([await app.runs(), ws.exists('ran')]).toEqual([[], false]);
});

test('the database and the logs are private, also those that were there before', async () => {
  const ws = workspace();
  const { runId } = await ws.run([sh('say', 'echo hello')]);
  const paths = ['', 'workflows.db', 'workflows.db-wal', 'workflows.db-shm'].map((name) =>
    ws.path(`.opencode/data/${name}`),
  );
  const shared = (all) => all.filter((path) => statSync(path).mode & 0o077);
  const { file } = await (await ws.app()).log(runId, 'main/say', 0);
  expect(shared([...paths, file, dirname(file)])).toEqual([]);
  for (const path of paths) chmodSync(path, 0o755);
  await (await ws.open()).runs();
  expect(shared(paths)).toEqual([]);
});
