import { afterAll, expect, test, vi } from 'vitest';
import { Keyring } from '../../src/store/keyring.ts';
import { codecFor } from '../../src/temporal/codec.ts';
import { gate, lines } from '../recovery/scene.ts';
import { isSoak } from '../support/soak.ts';
import { sh } from '../support/steps.ts';
import { startTemporal } from '../support/temporal.ts';
import { workspace } from '../support/workspace.ts';

vi.setConfig({ testTimeout: isSoak ? 900_000 : 240_000, maxConcurrency: 8 });

const range = (length) => [...Array(length).keys()];
const until = (check) => vi.waitFor(check, { timeout: 120_000, interval: 200 });
/** The cheapest effect that is still an activity. */
const READ = { type: 'file', action: 'read', path: 'small' };

async function cluster(config = {}) {
  const temporal = await startTemporal(config);
  const ws = workspace({ small: 'x' }, temporal.env(), afterAll);
  afterAll(() => temporal.close());
  await temporal.worker(ws, { slots: 32 });
  const app = await ws.app();
  function start(workflow, definition, inputs = {}) {
    ws.define(workflow, definition);
    return app.start({ workflow, inputs, source: 'test' });
  }
  /** How often the run's history was started afresh. */
  async function renewals(runId) {
    const query = `WorkflowId = '${runId}' AND ExecutionStatus = 'ContinuedAsNew'`;
    return Number((await temporal.cli('workflow', 'count', '--query', query)).count ?? 0);
  }
  return { temporal, ws, app, start, renewals };
}

/** The soak passes Temporal's default limits. Otherwise the limits are lowered, so that less work passes them. */
const { limits, items, width } = isSoak
  ? { limits: {}, items: 5000, width: 2500 }
  : {
      limits: { 'limit.historyCount.suggestContinueAsNew': 400, 'limit.numPendingActivities.error': 1020 },
      items: 500,
      width: 1100,
    };

/** The second suggests a new history after a few steps, where Temporal's default is after some 700. */
const [usual, eager] = await Promise.all([cluster(limits), cluster({ 'limit.historyCount.suggestContinueAsNew': 60 })]);

test.concurrent('many items stay within the limit on a history', async () => {
  const { app, start, renewals } = usual;
  const each = { id: 'each', type: 'iterator', items: '{{inputs.items}}', concurrency: 40, runStep: READ };
  const runId = await start('many', [each], { items: range(items) });
  const { error, result } = await app.settled(runId);
  expect([error, result.results.filter(({ content }) => content === 'x').length]).toEqual([null, items]);
  await until(async () => expect(await renewals(runId)).toBeGreaterThan(1));
  expect(await renewals(runId)).toBeLessThan(10);
});

test.concurrent('a 5 MB output reaches the next step and the report', async () => {
  const { app, start } = eager;
  const steps = [
    sh('big', `head -c 5000000 /dev/zero | tr '\\0' x`),
    sh('count', 'wc -c', { stdin: '{{steps.big.stdout}}' }),
  ];
  const report = await app.settled(await start('big', steps));
  expect([report.steps.big.output.stdout.length, Number(report.result.stdout)]).toEqual([5e6, 5e6]);
});

const chain = (file, length, more = {}) => ({
  ...{ id: 'chain', type: 'iterator', items: range(length), after: [] },
  runStep: { type: 'shell', command: `echo {{inputs.item}} >> ${file}` },
  ...more,
});

test.concurrent('an approval and a deadline stay open across new histories, and no step repeats', async () => {
  const { ws, app, start, renewals } = eager;
  const runId = await start('open', [
    gate('gate', { timeout: 3_600_000, resumeSchema: { note: 'string' } }),
    sh('say', 'echo {{steps.gate.data.note}}'),
    chain('open', 20),
  ]);
  expect((await app.settled(runId)).questions).toHaveLength(1);
  await until(async () => expect(await renewals(runId)).toBeGreaterThan(0));
  const unsealed = { key: 'main/gate', output: { choice: 'approve', data: { note: 'unsealed' } } };
  await eager.temporal.cli('workflow', 'signal', '-w', runId, '--name', 'signal', '--input', JSON.stringify(unsealed));
  await app.resume(runId, { data: { note: 'kept' } });
  const report = await app.settled(runId);
  expect([report.status, report.steps.say.output.stdout]).toEqual(['completed', 'kept']);
  expect(lines(ws, 'open')).toEqual(range(20).map(String));
});

test.concurrent('a new history is not given the homes of spread work that has finished', async () => {
  const { temporal, ws, app, start } = eager;
  const spread = chain('spread', 2, { id: 'spread', spread: true });
  const runId = await start('homes', [spread, chain('homes', 14, { after: ['spread'] })]);
  expect((await app.settled(runId)).status).toBe('completed');
  const [first] = (await temporal.cli('workflow', 'show', '-w', runId)).events;
  const [{ metadata, data }] = first.workflowExecutionStartedEventAttributes.input.payloads;
  const sealed = {
    metadata: { encoding: Buffer.from(metadata.encoding, 'base64') },
    data: Buffer.from(data, 'base64'),
  };
  const [input] = await codecFor(new Keyring(ws.env.BATON_HOME, ''), `${ws.env.BATON_HOME}/temporal`).decode([sealed]);
  const { homes } = JSON.parse(input.data).past;
  expect([homes.groups, homes.visited]).toEqual([{}, [homes.own]]);
});

test.concurrent('hundreds of waits ring across new histories, and do not fill them', async () => {
  const { app, start, renewals } = eager;
  const naps = { id: 'naps', type: 'iterator', items: range(300), concurrency: 300 };
  const runId = await start('naps', [{ ...naps, runStep: { type: 'wait', durationMs: 8000 } }, chain('naps', 12)]);
  expect((await app.settled(runId)).steps.naps.output.count).toBe(300);
  await until(async () => expect(await renewals(runId)).toBeGreaterThan(0));
  expect(await renewals(runId)).toBeLessThan(5);
});

test.concurrent('a long step does not hold up the steps that it waits for', async () => {
  const { app, start } = eager;
  const steps = [sh('long', 'until [ -e done ]; do sleep 0.2; done'), chain('held', 15), sh('last', 'touch done')];
  expect((await app.settled(await start('held', steps))).status).toBe('completed');
});

test.concurrent('a cancel ends a step that was carried into a new history', async () => {
  const { ws, app, start } = eager;
  // The history outgrows the limit with the first steps, so the last is begun in one history and sent in the next.
  const fan = { id: 'fan', type: 'iterator', items: range(30), concurrency: 30, runStep: READ };
  const runId = await start('carried', [fan, sh('long', 'touch carried; sleep 600')]);
  await until(() => expect(ws.exists('carried')).toBe(true));
  await app.cancel(runId);
  expect((await app.settled(runId)).steps.long.status).toBe('cancelled');
});

test('a fan that is wider than the limit on pending activities starts, and Temporal can cancel it', async () => {
  const { temporal, ws, app, start } = usual;
  const runStep = { type: 'shell', command: 'touch wide; sleep 600' };
  const runId = await start('wide', [
    { id: 'fan', type: 'iterator', items: range(width), concurrency: width, runStep },
  ]);
  await until(() => expect(ws.exists('wide')).toBe(true));
  await temporal.cli('workflow', 'cancel', '--workflow-id', runId);
  expect((await app.settled(runId)).status).toBe('cancelled');
});
