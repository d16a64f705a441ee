import { cpSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { afterAll, describe, expect, test } from 'vitest';
import { addDays, dayOf } from '../../src/model/history/days.ts';
import { DB, gate } from '../recovery/scene.ts';
import { baton } from '../support/cli.ts';
import { commitAll } from '../support/git.ts';
import { age, sql } from '../support/sql.ts';
import { sh, untilFile } from '../support/steps.ts';
import { filesWith } from '../support/stored-bytes.ts';
import { workspace } from '../support/workspace.ts';

const idle = [{ id: 'idle', type: 'wait', durationMs: 0 }];
const today = dayOf(Date.now());

describe('a title', () => {
  const inputs = {
    env: { default: 'staging' },
    note: { default: '' },
    token: { default: '' },
    payload: { default: {} },
  };
  const ws = workspace({}, {}, afterAll);
  const event = { action: 'opened', sender: { id: 7 }, issue: { number: 42, title: 'Login fails\non Safari' } };

  test.each([
    [undefined, {}, undefined],
    [undefined, { env: 'prod', token: 'hunter2-hunter2' }, 'env=prod'],
    [undefined, { note: 'Use hunter2-hunter2 there', token: 'hunter2-hunter2' }, 'Use *** there'],
    [undefined, { payload: event }, 'Login fails on Safari, number=42, action=opened'],
    [undefined, { payload: { action: 'paid', order: { id: 9 } } }, 'action=paid, id=9'],
    ['#{{inputs.payload.issue.number}} to {{inputs.env}}', { payload: event }, '#42 to staging'],
    ['With {{inputs.token}}', { token: 'hunter2-hunter2' }, 'With ***'],
    ['{{inputs.payload.issue.title}}', { env: 'prod' }, 'env=prod'],
    ['#{{inputs.payload.issue.number}}', { env: 'prod' }, 'env=prod'],
    ['{{inputs.note}}', { note: '😀'.repeat(300) }, `${'😀'.repeat(99)}…`],
  ])('%#: from %s', async (title, given, expected) => {
    expect((await ws.run({ title, inputs, secrets: ['token'], steps: idle }, given)).title).toBe(expected);
  });

  test('names the changed file once, where no file trigger has said it', async () => {
    const given = { changedFile: 'src/a.ts', changedFiles: ['src/a.ts'] };
    expect((await ws.run(idle, given)).title).toBe('changedFile=src/a.ts');
    expect((await ws.run(idle, { changedFiles: ['src/b.ts'] })).title).toBe('changedFiles=src/b.ts');
    const app = await ws.app();
    const triggered = await app.settled(await app.start({ workflow: 'test', inputs: given, source: 'file' }));
    expect(triggered.title).toBeUndefined();
  });

  test('starts with the inputs that must be given', async () => {
    const run = await ws.run({ inputs: { ...inputs, goal: 'string' }, steps: idle }, { env: 'prod', goal: 'Fix it' });
    expect(run.title).toBe('Fix it, env=prod');
  });

  test('may name only inputs that there are, and makes none required', async () => {
    await expect(ws.start({ title: '{{steps.idle.x}}', steps: idle })).rejects.toThrow('cannot name "steps"');
    await expect(ws.start({ title: '{{inputs.evn}}', inputs, steps: idle })).rejects.toThrow('"evn"');
    expect((await ws.run({ title: 'For {{inputs.who}}', steps: idle })).title).toBe('For');
  });
});

test('a secret that is learnt late leaves the title, the inputs and the search while the run still works', async () => {
  const [ws, secret] = [workspace(), 'correct-horse-battery'];
  const app = await ws.app();
  const steps = [
    sh('wait', untilFile('learn')),
    sh('learn', 'echo {{inputs.word}}', { after: ['wait'], secretOutputs: ['stdout'] }),
    sh('work', untilFile('end'), { after: ['learn'] }),
  ];
  const runId = await ws.start({ title: 'Try {{inputs.word}}', steps }, { word: secret });
  expect(await app.runs({ search: 'horse' })).toMatchObject([{ title: `Try ${secret}` }]);
  ws.write('learn', '');
  await expect
    .poll(() => app.run(runId))
    .toMatchObject({ title: 'Try ***', inputs: { word: '***' }, status: 'running' });
  ws.write('end', '');
  expect((await app.settled(runId)).status).toBe('completed');
  expect(await app.runs({ search: 'horse' })).toEqual([]);
  await app.close();
  expect(filesWith(ws, secret)).toBe('');
});

describe('a search', async () => {
  const ws = workspace({}, { WORKFLOW_MAX_RUN_AGE: '0' }, afterAll);
  const app = await ws.app();
  const runs = {
    old: await ws.run(idle, {
      env: 'prod',
      version: '1.10.2',
      payload: { issue: { number: 42, title: 'Café crash' } },
    }),
    near: await ws.run(idle, { env: 'preprod', version: '1.2', note: 'copy from prod', ticket: 4200 }),
    failed: await ws.run([sh('a', 'exit 3')], { env: 'prod', note: '東京で失敗 "NEAR" OR *' }),
    waiting: await ws.run([gate('gate')], { env: 'prod', note: 'crashing' }),
  };
  age(ws, runs.old, 400);
  const longAgo = dayOf((await app.run(runs.old.runId)).startedAt);
  for (let count = 0; count < 220; count++) await ws.run(idle, { env: 'filler' });
  const found = async (query) =>
    (await app.runs(query)).map(({ runId }) => Object.keys(runs).find((name) => runs[name].runId === runId));

  test.each([
    ['prod', 'waiting failed near old'],
    ['env=prod', 'waiting failed old'],
    ['ENV=Prod  CRASH', 'waiting old'],
    ['cafe', 'old'],
    ['"from prod"', 'near'],
    ['"prod from"', ''],
    ['42', 'old'],
    ['#42', 'old'],
    ['issue.number=42', 'old'],
    ['ticket=', 'near'],
    ['1.10', 'old'],
    ['失敗', 'failed'],
    ['failed', 'failed'],
    ['"near" OR *', 'failed'],
    ['rod', ''],
    [longAgo, 'old'],
    [longAgo.slice(0, 7), 'old'],
    [`until:${addDays(today, -2)}`, 'old'],
    ['since:yesterday env=prod', 'waiting failed'],
    [runs.old.runId, 'old'],
    [runs.near.runId.slice(0, 7), 'near'],
  ])('for %s', async (search, names) => {
    expect((await found({ search })).join(' ')).toBe(names);
  });

  test('combines with filters and pages', async () => {
    expect(await found({ search: 'prod', statuses: ['completed'] })).toEqual(['near', 'old']);
    expect(await found({ search: 'prod', workflowId: 'other' })).toEqual([]);
    expect(await found({ search: 'prod', limit: 1, before: runs.failed.runId })).toEqual(['near']);
    expect(await app.runs({ search: 'filler', limit: 1000 })).toHaveLength(220);
    await expect(app.runs({ search: 'since:2030-02-30' })).rejects.toThrow('"since:" needs a date');
  });

  test('finds a run that ends later, and not one whose number it took over', async () => {
    const gone = await ws.run(idle, { env: 'zebra' });
    expect(await app.runs({ search: 'zebra' })).toHaveLength(1);
    await app.deleteRun(gone.runId);
    const { runId } = await ws.run(idle, { env: 'yak' });
    expect([await app.runs({ search: 'zebra' }), await app.runs({ search: 'yak' })]).toMatchObject([[], [{ runId }]]);
  });

  test('is in the CLI', async () => {
    const { stdout } = await baton(ws, ['runs', '--search', 'number=42']);
    expect(stdout).toMatch(/^\w{8} {2}test: env=prod, version=1\.10\.2, Café crash {2}.*\n$/);
  });
});

test('a run keeps its branch and commit, which baton status shows with its masked inputs', async () => {
  const ws = workspace({ 'a.txt': '' });
  const git = commitAll(ws);
  git('checkout', '-q', '-b', 'fix/größe');
  const commit = git('rev-parse', 'HEAD').trim();
  const inputs = { env: { default: 'staging' }, token: 'string' };
  const { runId } = await ws.run({ inputs, secrets: ['token'], steps: idle }, { token: 'hunter2-hunter2' });
  git('checkout', '-q', '-b', 'later');
  const later = await ws.run({ inputs: { env: { default: 'prod' } }, steps: idle });
  expect(later.head).toEqual({ branch: 'later', commit });
  const { stdout } = await baton(ws, ['status', runId]);
  expect(stdout).toMatch(
    new RegExp(`Started on: +fix/größe at ${commit.slice(0, 7)}\n +Inputs: +env = staging\n +token = \\*{3}\n`),
  );
  expect(await (await ws.app()).runs({ search: `${commit.slice(0, 7)} größe` })).toMatchObject([{ runId }]);
});

test('a run that the released build stored has a title, and is found and counted', async () => {
  const ws = workspace({}, { WORKFLOW_ENCRYPTION_KEY: 'the key of the recorded databases' });
  cpSync(fileURLToPath(new URL('../recovery/recorded/1/workflows.db', import.meta.url)), ws.path(DB));
  sql(ws, `UPDATE baton_batches SET body = json_set(body, '$.inputs.env', 'prod') WHERE id & 4294967295 = 0`);
  const app = await ws.app();
  const [{ runId, title }] = await app.runs();
  expect(title).toContain('env=prod');
  await app.resume(runId, { data: { note: 'fine' } });
  await app.settled(runId);
  expect(await app.runs({ search: 'env=prod' })).toMatchObject([{ runId }]);
  expect((await app.cost()).total.runs).toBe(1);
  expect(sql(ws, "SELECT value FROM baton_meta WHERE name = 'format'")).toEqual([{ value: '1' }]);
});
