import { expect, test } from 'vitest';
import { branch, feedbackGate, repeat, sh } from '../support/steps.ts';
import { noted, scene } from './scene.ts';

const inRound = (id, command = 'true') => sh(id, `echo ${id}{{inputs.index}} >> ran; ${command}`);
const rounds = (last, more = {}) => [
  noted('first'),
  repeat('r', [inRound('a'), last], { max: 3, ...more }),
  noted('end'),
];

test('a rerun goes on in the round that failed, or from a step of one round or of all', async () => {
  const { ws, rerun } = scene();
  const failed = await ws.run(rounds(inRound('b', 'test {{inputs.index}} = 0 || test -e ok')));
  ws.write('ok', '');
  const mended = await rerun(failed);
  expect([mended.status, mended.ran]).toEqual(['completed', 'b1 a2 b2 end']);
  expect((await rerun(mended)).ran).toBe('');
  expect((await rerun(mended, undefined, { from: 'r[1]/b' })).ran).toBe('b1 a2 b2 end');
  expect((await rerun(mended, undefined, { from: 'b' })).ran).toBe('b0 a1 b1 a2 b2 end');
});

test('a change of max or until keeps the rounds that still count', async () => {
  const { ws, rerun } = scene();
  const run = await ws.run(rounds(inRound('b')));
  expect((await rerun(run, rounds(inRound('b'), { max: 4 }))).ran).toBe('a3 b3 end');
  const shorter = await rerun(run, rounds(inRound('b'), { until: '{{inputs.index == 1}}' }));
  expect([shorter.ran, shorter.steps.r.output.rounds]).toEqual(['end', 2]);
});

test('a repeat that failed at max gets as many rounds again', async () => {
  const { ws, rerun } = scene();
  const poll = inRound('b', 'test ! -e ok || echo up');
  const failed = await ws.run([repeat('r', [poll], { max: 2, until: '{{steps.b.stdout}}' })]);
  const again = await rerun(failed);
  expect([again.status, again.ran]).toEqual(['failed', 'b2 b3']);
  ws.write('ok', '');
  expect(await rerun(again)).toMatchObject({ status: 'completed', ran: 'b4' });
});

test('feedback and the answer at max are not asked for again', async () => {
  const { ws, rerun } = scene();
  const refine = repeat('r', [inRound('a'), feedbackGate], {
    until: '{{steps.gate.data.approved}}',
    max: 1,
    onMax: 'ask',
  });
  const { runId } = await ws.run([refine, noted('end', 'test -e ok')]);
  const app = await ws.app();
  for (const request of [{ feedback: 'More' }, {}, {}]) await app.resume(runId, request).then(() => app.settled(runId));
  ws.write('ok', '');
  expect(await rerun({ runId })).toMatchObject({ status: 'completed', ran: 'end' });
});

const route = branch('route', {
  bug: ['{{inputs.kind == "bug"}}', noted('find'), noted('reply', 'echo real')],
  other: [undefined, noted('reply', 'echo other')],
});
const triage = [route, noted('end')];

test('a rerun starts from a step of an arm, and takes another arm for other inputs', async () => {
  const { ws, rerun } = scene();
  const run = await ws.run(triage, { kind: 'bug' });
  expect((await rerun(run)).ran).toBe('');
  for (const from of ['reply', 'route/bug/reply'])
    expect((await rerun(run, undefined, { from })).ran).toBe('reply end');
  const other = await rerun(run, undefined, { inputs: { kind: 'idea' } });
  expect([other.ran, other.steps.route.output.result.stdout]).toEqual(['reply end', 'other']);
});

test('the steps after a branch run again when it takes an arm that is empty', async () => {
  const { ws, rerun } = scene();
  const run = await ws.run(
    [branch('route', { bug: ['{{inputs.bug}}', noted('fix')], other: [undefined] }), noted('end')],
    { bug: true },
  );
  expect((await rerun(run, undefined, { inputs: { bug: false } })).ran).toBe('end');
});

test('pins stand in for a step of an arm, of each round or of one, and for a whole repeat', async () => {
  const { ws, ran } = scene();
  ws.define('test', [route, repeat('r', [inRound('a'), inRound('b')], { max: 2 })]);
  const app = await ws.app();
  const run = async (pinned) =>
    app.settled(await app.start({ workflow: 'test', source: 'test', inputs: { kind: 'bug' }, pinned }));
  const { steps } = await run({ 'route/bug/reply': { stdout: 'pinned' }, 'r/a': {}, 'r[1]/b': {} });
  expect([ran(), steps.route.output.result.stdout]).toEqual(['find b0', 'pinned']);
  const whole = await run({ route: { case: 'bug' }, r: { last: { a: { stdout: 'x' } } } });
  expect([ran(), whole.steps.r.output.rounds]).toEqual(['', 1]);
  await expect(run({ 'route/reply': {} })).rejects.toThrow('route/bug/reply');
});
