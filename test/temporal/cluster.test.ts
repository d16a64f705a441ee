import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { asRepository } from '../git/repository.ts';
import { baton } from '../support/cli.ts';
import { startTemporal } from '../support/temporal.ts';
import { workspace } from '../support/workspace.ts';

const cleanups = [];
const later = (cleanup) => cleanups.push(cleanup);
const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 100 });
const gate = [
  { id: 'before', type: 'shell', command: 'echo early' },
  { id: 'ask', type: 'suspend', message: 'Go on?' },
  { id: 'after', type: 'shell', command: 'echo late' },
];
let temporal, team, mine;

/** Another checkout, with a home and a database of its own, and the team's key and store. */
function clone(env = {}) {
  const ws = workspace({}, { ...team, ...env });
  ws.define('gate', gate);
  return ws;
}

async function startGate(app) {
  const runId = await app.start({ workflow: 'gate', source: 'cli' });
  expect((await app.settled(runId)).status).toBe('suspended');
  return runId;
}

beforeAll(async () => {
  temporal = await startTemporal();
  team = { ...temporal.env(), WORKFLOW_ENCRYPTION_KEY: 'k'.repeat(32) };
  mine = workspace({}, team, later);
  team.BATON_TEMPORAL_STORE = mine.env.BATON_TEMPORAL_STORE = join(mine.base, 'store');
  mine.define('gate', gate);
  await temporal.worker(mine);
}, 120_000);

afterAll(async () => {
  await temporal?.close();
  for (const cleanup of cleanups) await cleanup();
});

describe('runs from elsewhere', { timeout: 90_000 }, () => {
  test('a teammate lists, approves, reads, reruns and deletes a run, and the parked copy learns of it', async () => {
    const window = await clone().open({ recover: true });
    const runId = await startGate(window);
    const theirs = clone();
    const app = await theirs.open();
    expect(await app.runs()).toMatchObject([{ runId, status: 'suspended', startedOn: expect.any(String) }]);

    const resumed = await baton(theirs, ['resume', runId.slice(0, 8)]);
    expect(resumed).toMatchObject({ code: 0, stdout: expect.stringContaining('on Temporal') });
    const { tries } = await app.step(runId, 'after');
    expect((await app.log(runId, tries[0].key, 0)).text).toContain('late');
    await eventually(async () => expect((await window.run(runId)).status).toBe('completed'));

    const again = await app.settled(await app.rerun(runId, { from: 'after', source: 'cli' }));
    expect(again).toMatchObject({ status: 'completed', steps: { before: { reused: true } } });

    // In a repository, the teammate is at a commit that the run was not started from.
    asRepository(theirs);
    expect((await app.planRerun(runId, { source: 'cli' })).doubts.changes).toEqual([{ kind: 'commit', name: '' }]);

    const logs = join(team.BATON_TEMPORAL_STORE, 'runs', runId);
    expect(existsSync(logs)).toBe(true);
    await app.deleteRun(runId);
    expect(existsSync(logs)).toBe(false);
    expect((await (await theirs.open()).runs()).map((run) => run.runId)).toEqual([again.runId]);
  });

  test('another project, another key and an untrusted workspace see nothing, and a teammate can cancel', async () => {
    const app = await clone().open();
    const runId = await startGate(app);
    for (const other of [
      await clone({ BATON_TEMPORAL_PROJECT: 'other' }).open(),
      await clone({ WORKFLOW_ENCRYPTION_KEY: 'x'.repeat(32) }).open(),
      await clone().open({ trusted: false, recover: true }),
    ])
      expect(await other.runs()).toEqual([]);
    const theirs = await clone().open();
    await theirs.cancel(runId);
    expect((await theirs.settled(runId)).status).toBe('cancelled');
    await eventually(async () => expect((await app.report(runId)).status).toBe('cancelled'));
  });

  test('a run goes on without its process, is never stranded, and names its cluster', async () => {
    const ws = clone();
    ws.define('slow', [{ id: 'wait', type: 'shell', command: 'touch begun; until [ -e go ]; do sleep 0.05; done' }]);
    const first = await ws.open();
    const runId = await first.start({ workflow: 'slow', source: 'cli' });
    await eventually(() => expect(mine.exists('begun')).toBe(true));
    await first.close();

    const unset = await ws.open({ env: { BATON_TEMPORAL_ADDRESS: '' } });
    expect(await unset.isStranded(runId)).toBe(false);
    await expect(unset.cancel(runId)).rejects.toThrow(`on Temporal at ${temporal.address}`);
    mine.write('go', '');
    await temporal.cli('workflow', 'result', '-w', runId);
    expect(await (await ws.open()).report(runId)).toMatchObject({ status: 'completed' });
  });

  test('with no worker it says so once, cancel returns, and doctor fails', async () => {
    const ws = clone(temporal.env());
    const app = await ws.open();
    const warnings = [];
    app.watch((change) => change.type === 'error' && warnings.push(change.message), { workflows: false });
    const doctor = baton(ws, ['doctor', '--json']);
    const ids = [
      await app.start({ workflow: 'gate', source: 'cli' }),
      await app.start({ workflow: 'gate', source: 'cli' }),
    ];
    await eventually(() => expect(warnings).not.toEqual([]));
    await expect(app.cancel(ids[0])).rejects.toThrow(/baton worker.*Temporal has the cancel/);
    expect(warnings).toEqual([expect.stringContaining('baton worker')]);
    expect((await doctor).json.checks.slice(-3).map(({ name, status }) => `${name} ${status}`)).toEqual([
      'Temporal ok',
      'Workers failed',
      'Store ok',
    ]);
  });

  test('the namespace reaches the cluster', async () => {
    const { json } = await baton(clone({ TEMPORAL_NAMESPACE: 'absent' }), ['doctor', '--json']);
    expect(json.checks.at(-1)).toMatchObject({ status: 'failed', message: expect.stringMatching(/absent.*not found/) });
  });

  test('a saved file starts a run there, whose deadline passes with no window open', async () => {
    const ws = clone();
    const window = await ws.open({ recover: true });
    const trigger = { event: 'file.save', pattern: '*.txt' };
    await window.enable(ws.define('saved', { trigger, steps: [{ ...gate[1], timeout: 2000 }] }));
    await window.fileSaved(ws.write('a.txt', ''));
    const runId = await eventually(async () => (await window.runs({ workflowId: 'saved' }))[0].runId);
    await window.settled(runId);
    await window.close();
    await temporal.cli('workflow', 'result', '-w', runId);
    expect(await (await ws.open()).report(runId)).toMatchObject({ status: 'failed', source: 'file' });
  });

  test('a workflow that calls a missing one is refused before it starts', async () => {
    await expect(clone().start([{ id: 'call', type: 'workflow', workflow: 'absent' }])).rejects.toThrow(/absent/);
  });
});

describe('schedules', { timeout: 90_000 }, () => {
  const steps = [{ id: 'say', type: 'shell', command: 'echo {{run.id}}' }];
  const idOf = (name) =>
    eventually(
      async () =>
        (await temporal.cli('schedule', 'list')).find(({ scheduleId }) => scheduleId.includes(`/${name}/`)).scheduleId,
    );
  const described = (id) => temporal.cli('schedule', 'describe', '-s', id);

  test('fire with no window open, follow the file, and outlive a teammate who has not enabled them', async () => {
    const ws = clone();
    const trigger = { schedule: { type: 'monthly', day: 31, at: '09:30' }, timezone: 'Asia/Tokyo' };
    const file = ws.define('nightly', { trigger, steps });
    const first = await ws.open({ recover: true });
    await first.enable(file);
    await first.firesTriggers();
    await first.close();
    const id = await idOf('nightly');
    for (const time of (await described(id)).info.futureActionTimes)
      expect(new Date(Date.parse(time) + 86_400_000).toISOString()).toMatch(/-01T00:30:00/);

    const theirs = clone();
    theirs.define('nightly', { trigger, steps });
    await (await theirs.open({ recover: true })).firesTriggers();
    const cli = await ws.open();
    await cli.pause('nightly', true);
    expect((await described(id)).schedule.state.paused).toBe(true);

    ws.define('nightly', { trigger: { schedule: '* * * * * *' }, steps: [...steps, gate[1]] });
    const second = await ws.open({ recover: true });
    await second.enable(file);
    await second.firesTriggers();
    expect((await described(id)).schedule.state.paused).toBe(true);
    await second.close();
    await cli.pause('nightly', false);
    // Each run waits for a person, and so does not make the next be skipped.
    const runs = await eventually(async () => {
      const found = await cli.runs({ workflowId: 'nightly', statuses: ['suspended'] });
      expect(found.length).toBeGreaterThan(1);
      return found;
    });
    for (const { runId, source } of runs) {
      expect(source).toBe('schedule');
      expect((await cli.report(runId)).steps.say.output.stdout).toContain(runId);
    }

    ws.define('nightly', { steps });
    await (await ws.open({ recover: true })).firesTriggers();
    await expect(described(id)).rejects.toThrow(/not found|already completed/);
  });

  test('one for a single time fires once, on the cluster and not here too', async () => {
    const ws = clone();
    const app = await ws.open({ recover: true });
    await app.firesTriggers();
    const at = new Date(Date.now() + 4000).toISOString().replace(/\.\d+/, '');
    await app.enable(ws.define('single', { trigger: { schedule: { type: 'once', at }, overlap: 'restart' }, steps }));
    await app.firesTriggers();
    const { schedule } = await described(await idOf('single'));
    expect(schedule.policies.overlapPolicy).toMatch(/CANCEL_OTHER/);
    await eventually(async () => {
      const runs = await app.runs({ workflowId: 'single' });
      expect(runs.map(({ status, cause }) => [status, cause])).toEqual([['completed', undefined]]);
    });
  });
});

test('once the cluster is down, commands say so in one line and exit', { timeout: 60_000 }, async () => {
  const ws = clone();
  const app = await ws.open();
  const runId = await startGate(app);
  await temporal.close();
  await expect(app.cancel(runId)).rejects.toThrow(/cannot reach Temporal.*cancel is kept/);
  await app.close();
  // One at a time: a command leaves it to any other process that follows the run to reach the cluster.
  const [status, cancel] = [await baton(ws, ['status', runId]), await baton(ws, ['cancel', runId])];
  expect([status.code, cancel.code === 0]).toEqual([0, false]);
  for (const { stderr } of [status, cancel]) expect(stderr).toMatch(/^.*cannot reach Temporal.*\n$/);
});
