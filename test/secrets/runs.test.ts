import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { asRepository } from '../git/repository.ts';
import { gate, lines } from '../recovery/scene.ts';
import { baton } from '../support/cli.ts';
import { branch, sh } from '../support/steps.ts';
import { filesWith } from '../support/stored-bytes.ts';
import { workspace } from '../support/workspace.ts';

const SECRET = 'tr0ub4dor-and-3';
const source = 'test';
/** Lists what is stored in clear while the run is under way, before anything could be masked again. */
const look = sh('look', 'grep -rlaFf secret .opencode/data > early || true');
const scene = (env = {}) => workspace({ secret: SECRET, ran: '', '.gitignore': 'ran\n' }, env);
const inner = { inputs: { token: 'string' }, secrets: ['token'], steps: [sh('use', 'echo {{inputs.token}} >> ran')] };

test('what real programs make of a secret is masked: base64 in lines, set -x and escapes', async () => {
  const token = `it's-a-"clé"-${'0123456789'.repeat(9)}`;
  const ws = scene();
  const command = [
    'printf %s {{inputs.token}} | base64',
    'LC_ALL=C bash ./trace {{inputs.token}}',
    `bash ./trace {{inputs.token}}`,
    `node -p 'JSON.stringify(process.argv[1]).replace("é", "\\\\u00e9")' {{inputs.token}}`,
  ].join('\n');
  ws.write('trace', 'exec 2>&1; set -x; : "$1"');
  const { result } = await ws.run({ ...inner, steps: [sh('say', command)] }, { token });
  expect(result.stdout).toMatch(/^\*\*\*=*\n(\+ : \$?'\*\*\*'\n){2}"\*\*\*"$/);
  expect(filesWith(ws, '0123456789', btoa('012345678'))).toBe('');
});

test('a credential in the environment is masked though no template names it, also where it is no longer set', async () => {
  const ws = scene({ DEPLOY_TOKEN: SECRET, OTHER_TOKEN: 'never-printed', TOKENIZERS_PARALLELISM: 'false' });
  const plain = await ws.run([sh('say', 'echo false'), gate('gate')]);
  expect([plain.steps.say.output.stdout, filesWith(ws, '"sealed"')]).toEqual(['false', '']);
  const use = sh('use', 'echo {{steps.say.stdout}} | tee ran', { after: ['gate'] });
  const { runId } = await ws.run([sh('say', 'printenv DEPLOY_TOKEN'), gate('gate', { after: ['say'] }), use]);
  const app = await ws.open({ env: { DEPLOY_TOKEN: undefined } });
  await app.resume(runId);
  expect([(await app.settled(runId)).result.stdout, lines(ws), filesWith(ws, SECRET)]).toEqual(['***', [SECRET], '']);
});

test('an answer with "format: password" is never stored in clear, and reaches later steps', async () => {
  const ws = scene();
  const resumeSchema = { user: 'string', code: { type: 'string', format: 'password' } };
  const { runId } = await ws.run([
    gate('ask', { resumeSchema }),
    sh('use', 'echo {{steps.ask.data.code}} | tee ran'),
    look,
  ]);
  const app = await ws.open();
  await app.resume(runId, { data: { user: 'ada', code: SECRET } });
  const { steps } = await app.settled(runId);
  expect([steps.ask.output.data, lines(ws)]).toEqual([{ user: 'ada', code: '***' }, [SECRET]]);
  expect(ws.read('early') + filesWith(ws, SECRET)).toBe('');
});

test("what is given to a nested workflow's secret is a secret from the start", async () => {
  const ws = scene({ PLAIN: 'out-of-a-variable' });
  ws.write('secret', `${SECRET}\nout-of-a-step\nout-of-a-variable`);
  ws.write('other', 'out-of-a-step');
  ws.define('inner', inner);
  const call = (id, workflow, inputs) => ({ id, type: 'workflow', workflow, inputs });
  ws.define('middle', { inputs: { given: 'string' }, steps: [call('sub', 'inner', { token: '{{inputs.given}}' })] });
  const steps = [
    sh('get', 'cat other; echo {{inputs.word}} {{env.PLAIN}} >&2'),
    look,
    call('a', 'middle', { given: '{{inputs.word}}' }),
    call('b', 'inner', { token: '{{steps.get.stdout}}' }),
    call('c', 'inner', { token: '{{env.PLAIN}}' }),
  ];
  const { inputs } = await ws.run({ inputs: { word: 'string' }, steps }, { word: SECRET });
  expect([inputs, lines(ws)]).toEqual([{ word: '***' }, [SECRET, 'out-of-a-step', 'out-of-a-variable']]);
  expect(ws.read('early') + filesWith(ws, ...lines(ws))).toBe('');
});

test('a value that turns out to be a secret is taken out of all that was stored before', async () => {
  const ws = scene();
  ws.define('inner', inner);
  const steps = [
    sh('get', 'seq 3000; echo {{inputs.word}}; seq 3000'),
    gate('gate', { after: ['get'] }),
    { id: 'sub', type: 'workflow', workflow: '{{inputs.name}}', inputs: { token: '{{steps.gate.data.said}}' } },
  ];
  const { runId } = await ws.run(steps, { word: SECRET, name: 'inner' });
  const app = await ws.app();
  await app.resume(runId, { data: { said: SECRET } });
  const report = await app.settled(runId);
  expect([report.status, lines(ws), filesWith(ws, SECRET)]).toEqual(['completed', [SECRET], '']);
  expect(JSON.stringify(report)).not.toContain(SECRET);
  await app.settled(await app.rerun(runId, { source, from: 'sub' }));
  expect(lines(ws)).toEqual([SECRET, SECRET]);
});

test('"secretOutputs" masks an output and the log that came before it, and later steps get the value', async () => {
  const ws = scene();
  ws.write('reply', JSON.stringify({ items: [{ code: SECRET, name: 'shown' }] }));
  const get = sh('get', 'cat secret >&2; cat reply; grep -rlaFf secret .opencode/data > own || true', {
    secretOutputs: ['stdout.items.code'],
  });
  const { runId, steps } = await ws.run([get, sh('use', 'echo {{steps.get.stderr}} | tee ran'), look]);
  expect(steps.get.output).toMatchObject({ stdout: '{"items":[{"code":"***","name":"shown"}]}', stderr: '***' });
  expect((await (await ws.app()).log(runId, 'main/get', 0)).text).toContain('"name":"shown"');
  expect([lines(ws), ws.read('own') + ws.read('early') + filesWith(ws, SECRET)]).toEqual([[SECRET], '']);
});

const get = sh('get', 'cat secret');
test.each([
  [{ type: 'iterator', items: [1], runStep: get }, 'results.*.stdout'],
  [{ type: 'iterator', items: [1], runSteps: [get] }, 'results.get.stdout'],
  [{ type: 'workflow', workflow: 'inner' }, 'steps.get.stdout'],
  [{ type: 'workflow', workflow: 'inner' }, 'result.stdout'],
])('the "secretOutputs" of a container mask the log of a step in it from the start %#', async (container, path) => {
  const ws = scene();
  ws.define('inner', { steps: [get] });
  const { status } = await ws.run([{ id: 'outer', ...container, secretOutputs: [path] }, look]);
  expect([status, ws.read('early')]).toEqual(['completed', '']);
});

test('the log of a step that ends before its "secretOutputs" are known is withheld, and a wrong path is refused', async () => {
  const ws = scene();
  const { runId } = await ws.run([sh('get', 'cat secret; sleep 30', { secretOutputs: ['stdout'], timeout: 1000 })]);
  expect((await (await ws.app()).log(runId, 'main/get', 0)).text).toContain('withheld');
  expect(filesWith(ws, SECRET)).toBe('');
  await expect(ws.run([sh('get', 'true', { secretOutputs: ['stdot'] })])).rejects.toThrow('no output "stdot"');
});

test('well-known fields are secret unasked, in data, in printed JSON and in inputs', async () => {
  const ws = scene();
  ws.write('reply', JSON.stringify({ access_token: SECRET, token_type: 'bearer' }));
  const steps = [
    sh('get', 'cat reply'),
    { id: 'make', type: 'eval', script: 'return { refreshToken: "made-" + 123456 }' },
    sh('use', 'echo {{steps.make.result.refreshToken}} {{inputs.login.password}} | tee ran'),
    look,
  ];
  const report = await ws.run(steps, { login: { password: 'given-654321' } });
  expect(report.steps.get.output.stdout).toBe('{"access_token":"***","token_type":"bearer"}');
  expect(lines(ws)).toEqual(['made-123456 given-654321']);
  expect(ws.read('early') + filesWith(ws, SECRET, 'made-123456', 'given-654321')).toBe('');
});

test("a secret's default is not stored in clear with the definition, and still reaches a step after a wait", async () => {
  const ws = scene();
  const inputs = { token: { type: 'string', default: SECRET } };
  const { runId } = await ws.run({ ...inner, inputs, steps: [gate('gate'), sh('use', `echo ${SECRET} > ran`)] });
  const app = await ws.open();
  await app.resume(runId);
  await app.settled(runId);
  expect([lines(ws), filesWith(ws, SECRET)]).toEqual([[SECRET], '']);
});

test('a pin shows masks and gives true values, also once it is edited and its run is gone', async () => {
  const ws = scene();
  const get = sh('get', 'printf "a %s b" {{inputs.token}}; cat secret >&2');
  const use = sh('use', 'echo {{steps.get.stdout}} {{steps.get.stderr}} {{steps.get.exitCode}} | tee ran');
  const { runId, steps } = await ws.run({ ...inner, steps: [get, use] }, { token: SECRET });
  const app = await ws.app();
  const withPins = async () => {
    const pinned = await app.livePins('test');
    const report = await app.settled(await app.start({ workflow: 'test', inputs: { token: 'other' }, pinned, source }));
    return [report.result.stdout, ...lines(ws)];
  };
  await app.pin('test', 'get', steps.get.output, runId);
  await app.deleteRun(runId);
  expect(await app.pins('test')).toEqual({ get: { stdout: 'a *** b', stderr: '***', exitCode: 0 } });
  expect(await withPins()).toEqual(['a *** b *** 0', `a ${SECRET} b ${SECRET} 0`]);
  await app.pin('test', 'get', { stdout: 'c *** d', stderr: 'typed-anew', exitCode: 7 });
  expect(await withPins()).toEqual(['c *** d *** 7', `c ${SECRET} d typed-anew 7`]);
  expect(filesWith(ws, SECRET, 'typed-anew')).toBe('');
  const pinned = { get: { stdout: '*** 3 tests failed ***', stderr: 'x' } };
  await app.settled(await app.start({ workflow: 'test', inputs: { token: 'other' }, pinned, source }));
  expect(lines(ws)).toEqual(['*** 3 tests failed *** x 0']);
});

test('an output over 16 MB reaches later steps unchanged, after a wait and in a rerun, and is masked at rest', async () => {
  const ws = scene({ A_TOKEN: SECRET });
  const tail = (id, more) => sh(id, 'tail -c 16 {{steps.big.stdout.file}} >> ran', more);
  const big = sh('big', "head -c 17000000 /dev/zero | tr '\\0' x; echo $A_TOKEN");
  const { runId, steps } = await ws.run([big, tail('first'), gate('gate', { after: ['first'] }), tail('second')]);
  const atRest = () => [readFileSync(steps.big.output.stdout.file, 'utf8').slice(-5), filesWith(ws, SECRET)];
  expect(atRest()).toEqual(['x***\n', '']);
  const app = await ws.open({ env: { A_TOKEN: undefined } });
  await app.resume(runId);
  await app.settled(runId);
  const again = await app.settled(await app.rerun(runId, { source, from: 'second' }));
  expect([again.steps.big.reused, lines(ws)]).toEqual([true, Array(3).fill(SECRET)]);
  expect(atRest()).toEqual(['x***\n', '']);
});

test('the changes of a run are shown with its secrets masked, to someone with another environment', async () => {
  const ws = workspace();
  asRepository(ws);
  ws.write('gen.sh', `echo "token=$A_TOKEN" > config; echo plain > other; echo '{"access_token":"ZZ'1234'"}' > reply`);
  ws.define('test', [sh('write', 'sh gen.sh'), gate('gate')]);
  const first = await ws.open({ env: { A_TOKEN: SECRET } });
  const { runId } = await first.settled(await first.start({ workflow: 'test', source }));
  const { stdout, stderr } = await baton(ws, ['diff', runId]);
  expect([stdout, stderr]).toEqual([expect.stringContaining('+token=***\n'), expect.stringContaining('masked')]);
  expect([stdout, filesWith(ws, SECRET)]).toEqual([expect.stringContaining('+{"access_token":"***"}'), '']);
  const app = await ws.app();
  const [config, other] = (await app.changes(runId)).sets[0].files;
  expect([config.onDisk, other.onDisk]).toEqual([undefined, ws.path('other')]);
  expect(await app.versionText(runId, config.after, false)).toBe('token=***\n');
});

test('a secret in output that is not UTF-8 is masked in the bytes too, and they reach a later step', async () => {
  const ws = scene();
  const print = (id, more) => sh(id, `printf '\\377\\0'; cat ${id}`, more);
  ws.write('whole', 'all-of-it-is-secret');
  const save = { id: 'save', type: 'file', action: 'write', path: 'copy', content: '{{steps.secret.stdout}}' };
  const steps = [print('whole', { secretOutputs: ['stdout'] }), print('secret'), save];
  await ws.run({ ...inner, steps }, { token: SECRET });
  expect(readFileSync(ws.path('copy'), 'latin1')).toBe(`\xff\0${SECRET}`);
  const texts = [SECRET, 'all-of-it-is-secret'];
  expect(filesWith(ws, ...texts, ...texts.map((text) => btoa(`\xff\0${text}`).slice(4, 20)))).toBe('');
});

test('a path of "secretOutputs" that matches nothing fails its step, and hides the output and the log', async () => {
  const ws = scene();
  ws.write('reply', JSON.stringify({ token: SECRET }));
  const { runId, status, error } = await ws.run([sh('get', 'cat reply', { secretOutputs: ['stdout.tokn'] })]);
  expect([status, error]).toEqual(['failed', expect.stringMatching(/"stdout.tokn".*Did you mean "token"/)]);
  expect((await (await ws.app()).log(runId, 'main/get', 0)).text).toContain('withheld');
  expect(filesWith(ws, SECRET)).toBe('');
});

test("the piece of a secret that a parser's error quotes is masked", async () => {
  const ws = scene();
  const steps = [
    sh('node', "node -e 'JSON.parse(process.argv[1])' {{inputs.password}}", { failOnError: false }),
    { id: 'parse', type: 'eval', script: 'return JSON.parse(inputs.password)' },
  ];
  const { error } = await ws.run(steps, { password: 'ZZhunter2Secret9!and-a-long-tail-after-it' });
  expect([error, filesWith(ws, 'ZZhunter2')]).toEqual([expect.stringContaining("unexpected token: '***'"), '']);
});

test.each([
  ['', (step) => step],
  [' through a branch', (step) => branch('way', { all: [undefined, step] })],
])("the items that an iterator gives to a workflow's secret%s are secrets from the start", async (_, within) => {
  const ws = scene();
  ws.write('list', JSON.stringify([SECRET]));
  ws.define('inner', inner);
  const runStep = within({ id: 'sub', type: 'workflow', workflow: 'inner', inputs: { token: '{{inputs.item}}' } });
  await ws.run([sh('get', 'cat list'), look, { id: 'each', type: 'iterator', items: '{{steps.get.stdout}}', runStep }]);
  expect([lines(ws), ws.read('early') + filesWith(ws, SECRET)]).toEqual([[SECRET], '']);
});

test('an edited pin whose masks are ambiguous is refused, with its step and field', async () => {
  const ws = scene({ A_TOKEN: SECRET, B_TOKEN: 'another-1' });
  const { runId, steps } = await ws.run([sh('get', 'echo $A_TOKEN $B_TOKEN')]);
  const pinning = (await ws.app()).pin('test', 'get', { ...steps.get.output, stdout: '***' }, runId);
  await expect(pinning).rejects.toThrow('"stdout" of the pin of step "get"');
});
