import { expect, test } from 'vitest';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const write = (id, content, more) => ({ id, type: 'file', action: 'write', path: id, content, ...more });
const skipped = sh('a', 'echo ran', { condition: 'false' });

test('text that arrives in a value stays text, and text that is not ours is left alone', async () => {
  const ws = workspace();
  await ws.run([
    sh('a', `printf '{%s}' '{env.HOME}'`),
    write('out', '{{steps.a.stdout}} {{.State}} {{ json . }} ${{ github.sha }}'),
  ]);
  expect(ws.read('out')).toBe('{{env.HOME}} {{.State}} {{ json . }} ${{ github.sha }}');
});

test.each([
  ['an output that does not exist', sh('a', 'true'), 'steps.a.nope'],
  ['an output of a skipped step', skipped, 'steps.a.stdout'],
  ['a variable that is not set', sh('a', 'true'), 'env.NOT_SET'],
])('%s fails the command that names it, and nothing runs', async (_, first, path) => {
  const ws = workspace();
  const run = await ws.run([first, sh('b', `touch ran; ls {{${path}}}/tmp`)]);
  expect(run.steps.b).toMatchObject({ status: 'failed', error: expect.stringContaining(`{{${path}}} has no value`) });
  expect(ws.exists('ran')).toBe(false);
});

test.each([
  ['cwd', sh('b', 'true', { cwd: './{{steps.a.stdout}}' })],
  ['args', sh('b', 'echo', { safe: true, args: ['{{steps.a.stdout}}/tmp'] })],
  ['path', { id: 'b', type: 'file', action: 'read', path: '{{steps.a.stdout}}x' }],
  ['url', { id: 'b', type: 'http', url: 'http://127.0.0.1:1/{{steps.a.stdout}}' }],
])('a skipped step has no value in %s', async (_, step) => {
  expect((await workspace().run([skipped, step])).steps.b.error).toContain('because that step was skipped');
});

test('elsewhere a skipped step reads as empty, and its dependants run', async () => {
  const ws = workspace();
  const run = await ws.run([
    skipped,
    write('out', '[{{steps.a.stdout}}] {{steps.a.skipped}}'),
    sh('c', `echo {{steps.a.stdout ?? 'fallback'}} {{steps.out.skipped}}`),
  ]);
  expect(ws.read('out')).toBe('[] true');
  expect(run.steps).toMatchObject({
    a: { status: 'skipped', output: { stdout: '', skipped: true } },
    c: { output: { stdout: 'fallback false' } },
  });
});

test('a lone placeholder keeps its type, paths reach into data, and `run` tells of the run', async () => {
  const ws = workspace();
  const content = {
    n: '{{inputs.n}}',
    text: 'n={{inputs.n}}',
    name: '{{inputs.users[1].name}}',
    run: ['{{run.id}}', '{{run.workflowId}}', '{{run.startedAt}}'],
  };
  const run = await ws.run([write('out', content)], { n: 42, users: [{}, { name: 'second' }] });
  expect(JSON.parse(ws.read('out'))).toEqual({
    n: 42,
    text: 'n=42',
    name: 'second',
    run: [run.runId, 'test', new Date(run.startedAt).toISOString()],
  });
});

test('conditions', async () => {
  const holds = [
    '{{inputs.yes}}',
    'true',
    "{{inputs.env == 'prod'}}",
    '{{inputs.ten > 9}}',
    '{{!inputs.absent}}',
    '{{inputs.ten == 10 && inputs.yes}}',
    '{{inputs.absent ?? 1}}',
  ];
  const fails = [
    '',
    '0',
    'false',
    'False',
    '{{inputs.no}}',
    '{{inputs.absent}}',
    "{{inputs.env == 'dev'}}",
    '{{inputs.absent < 1}}',
    '{{env.NOT_SET}}',
    '{{inputs.absent.deep}}\n',
    '{{inputs.yes.deep ?? false}}',
  ];
  const run = await workspace().run(
    [...holds, ...fails].map((condition, index) => ({ id: `s${index}`, type: 'wait', durationMs: 0, condition })),
    { yes: true, no: 'false', env: 'prod', ten: '10' },
  );
  expect(Object.values(run.steps).map(({ status }) => status)).toEqual([
    ...holds.map(() => 'completed'),
    ...fails.map(() => 'skipped'),
  ]);
});

test('a wait takes its time from a template, and says what is wrong with one that is no time', async () => {
  const ws = workspace();
  const steps = [{ id: 'w', type: 'wait', durationMs: '{{inputs.ms}}' }];
  const run = await ws.run(steps, { ms: '120' });
  expect(run.steps.w.output).toEqual({ completed: true, durationMs: 120 });
  expect(run.endedAt - run.startedAt).toBeGreaterThanOrEqual(120);
  expect((await ws.run(steps, { ms: 'soon' })).error).toContain('"durationMs" came to "soon"');
});

test('data with a `skipped` of its own is not taken for a skipped step', async () => {
  const job = { skipped: true, id: 7, note: '' };
  const ws = workspace();
  expect((await ws.run([sh('a', 'echo [{{inputs.job.note}}]')], { job })).result.stdout).toBe('[]');
  expect((await ws.run([write('out', '{{inputs.job.idd}}')], { job })).error).toContain('Did you mean "id"?');
});

test('a script reads inputs and steps whose names are not ASCII', async () => {
  const script = 'return [inputs.größe, steps.prüfen.stdout]';
  const run = await workspace().run([sh('prüfen', 'echo {{inputs.größe}}'), { id: 'js', type: 'eval', script }], {
    größe: 3,
  });
  expect(run.result).toEqual([3, '3']);
});
