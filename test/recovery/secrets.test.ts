import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Masker } from '../../src/effects/masker.ts';
import { baton } from '../support/cli.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';
import { gate, lines } from './scene.ts';

const SECRET = 'tr0ub4dor-and-3';
const KEY = 'k'.repeat(32);
const withToken = (steps, type = 'string') => ({ inputs: { token: type }, secrets: ['token'], steps });
const drip = (value) => `printf '%s\\n' ${value} | fold -w1 | while read c; do printf %s "$c"; sleep 0.01; done`;

/** Another process looks, since closing a database's file here would drop this process's locks on it. */
function filesWith(ws, text) {
  const { stdout, stderr } = spawnSync('grep', ['-rlaF', text, ws.path('.opencode/data')], { encoding: 'utf8' });
  return stdout + stderr;
}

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

test('a short or public variable is masked only in the logged command', async () => {
  const ws = workspace({}, { LONG: SECRET, SHORT: 'eu-1', LOGNAME: 'somebody-public' });
  const { runId, result } = await ws.run([sh('say', 'echo {{env.LONG}} {{env.SHORT}} {{env.LOGNAME}}')]);
  expect(result.stdout).toBe('*** eu-1 somebody-public');
  expect((await (await ws.app()).step(runId, 'say')).tries[0].summary).toBe('echo *** *** ***');
  expect(filesWith(ws, SECRET)).toBe('');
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

test('a secret is found in base64 at any offset, and in a form', () => {
  const masker = new Masker();
  masker.add([SECRET, 'open sesame!']);
  for (const user of ['', 'a:', 'ab:', 'abc:'])
    expect(masker.text(btoa(`${user}${SECRET}\n`))).toMatch(/^.{0,6}\*{3}.{0,5}$/);
  expect(masker.text('word=open+sesame%21')).toBe('word=***');
});

test('text is masked the same however it is cut into chunks, and no secret is left', () => {
  const text = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'b', '\n', '😀'), minLength, maxLength });
  const secrets = fc.array(
    text(1, 6).filter((secret) => secret.trim() !== ''),
    { minLength: 1, maxLength: 3 },
  );
  fc.assert(
    fc.property(secrets, fc.array(text(0, 5), { maxLength: 30 }), (values, chunks) => {
      const masker = new Masker();
      masker.add(values);
      let masked = '';
      const stream = masker.stream((piece) => (masked += piece));
      for (const chunk of chunks) stream.write(chunk);
      stream.end();
      expect(masked).toBe(masker.text(chunks.join('')));
      for (const secret of values) expect(masked).not.toContain(secret);
    }),
    { numRuns: 2000 },
  );
});
