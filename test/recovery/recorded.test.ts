import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { openApp } from '../../src/app/open-app.ts';
import { FORMAT_VERSION } from '../../src/store/schema.ts';
import { freePort } from '../support/free-port.ts';
import { ENV, inBase, ran, recordedOpenCode, takeBase } from './recorder/machine.ts';
import { recordings, restoreSnapshot } from './recorder/snapshot.ts';

const all = recordings('local');
const source = 'test';

test('the current format is recorded', () => {
  expect(all.map(({ format }) => format)).toContain(FORMAT_VERSION);
});

/** Gives each answer in turn, and then the run's report. */
async function finish(app, runId, ...answers) {
  let report;
  for (const answer of answers) report = await app.resume(runId, answer).then(() => app.settled(runId));
  expect(report).toMatchObject({ status: 'completed', error: null });
  return report;
}

/**
 * The plan is checked first, so that a step which is not reused fails the test before it runs. Other recorded runs have
 * since changed the folder, so a run that knows its code asks for its approvals again.
 */
async function rerunLastStep(app, { runId }, format) {
  const request = { source, ...(format >= 2 && { inDoubt: 'reuse' }) };
  const { steps } = await app.planRerun(runId, request);
  const approvals = format >= 2 ? ['confirm'] : [];
  expect(steps.filter(({ fate }) => fate !== 'reused').map(({ id }) => id)).toEqual([...approvals, 'end']);
  const report = await app.settled(await app.rerun(runId, request));
  return approvals.length > 0 ? finish(app, report.runId, {}) : report;
}

const reruns = [
  ['the rerun of a failed run', rerunLastStep],
  ['a waiting rerun', (app, { rerun }) => finish(app, rerun, {})],
];

describe.each(all)('what was stored in format $format', ({ format, files, steps, agents, checkout, triggers }) => {
  let release;
  beforeAll(async () => {
    release = await takeBase();
    restoreSnapshot(files);
  }, 600_000);
  afterAll(() => release());
  beforeEach(() => {
    rmSync(inBase('ran'), { force: true });
    writeFileSync(inBase('go'), '');
  });

  describe('of steps', () => {
    let app;
    beforeAll(async () => void (app = await openApp({ root: inBase('steps'), env: ENV })));
    afterAll(() => app.close());

    test.each([
      ['waiting', { data: { note: 'late' } }, ['x', 'held', 'z'], 'late'],
      ['killed', {}, ['held', 'z'], 'early'],
    ])('a %s run goes on with its outputs, secrets, variables and password', async (how, answer, items, note) => {
      const report = await finish(app, steps.steps[how], answer);
      const secrets = 'recorded-secret from-the-environment from-the-environment';
      expect(ran()).toEqual([...items, 'recorded-password', `${secrets} got b 6 made ${note}`, 'tidy']);
      // A run of format 1 masks every variable that it names.
      const shown = format === 1 ? '*** *** ***' : secrets.replace('recorded-secret', '***');
      expect(report).toMatchObject({
        inputs: { token: '***' },
        result: { stdout: `${shown} got b 6 made ${note}` },
        steps: { never: { status: 'skipped' }, last: { output: { count: 3 } } },
      });
      const { tries } = await app.step(report.runId, 'flaky');
      expect(tries.map(({ key }) => key)).toEqual(['main/flaky', 'main/flaky~2']);
      expect((await app.log(report.runId, 'main/flaky~2', 0)).text).toBe(
        format === 1 ? '*** ***\n' : '*** from-the-environment\n',
      );
    });

    test.each(['waiting', 'killed'])('a %s run goes on in the second try of a nested workflow', async (how) => {
      const { result } = await finish(app, steps.nested[how], {});
      expect(ran()).toEqual(['held', 'after three']);
      expect(result.stdout).toBe('after one, two, after three');
    });

    test('a wait and the delay before a retry end', async () => {
      await finish(app, steps.timers, {});
      expect(ran()).toEqual(['flaky', 'slept 5000']);
    });

    test('an approval whose deadline has passed fails', async () => {
      await app.resume(steps.expired);
      expect(await app.settled(steps.expired)).toMatchObject({
        status: 'failed',
        steps: { gate: { status: 'failed' } },
      });
      expect(ran()).toEqual(['late']);
    });

    test.each(format >= 2 ? ['gate'] : [])(
      'the rerun of a failed run reuses all before its approval "%s"',
      async (first) => {
        const plan = await app.planRerun(steps.failed.runId, { source, inDoubt: 'reuse' });
        expect(plan.steps.find(({ fate }) => fate !== 'reused').id).toBe(first);
      },
    );

    test.each(format >= 2 ? reruns.slice(1) : reruns)('%s reuses a finished step of each type', async (_, rerun) => {
      expect((await rerun(app, steps.failed, format)).result.stdout).toBe('*** more piped served 5 early b after sub');
      expect(ran()).toEqual(['recorded-secret more piped served 5 early b after sub']);
    });

    test('pins hold, in a waiting run and for the next', async () => {
      const next = await app.start({ workflow: 'pinned', pinned: await app.livePins('pinned'), source });
      await app.settled(next);
      for (const runId of [steps.pinned, next])
        expect((await finish(app, runId, {})).result.stdout).toBe('built a second');
      expect(ran()).toEqual(['a', 'a']);
    });

    test('a definition in code is still enabled', async () => {
      expect((await app.settled(await app.start({ workflow: 'coded', source }))).result.stdout).toBe('coded');
    });
  });

  describe('of agents', () => {
    let app, opencode, earlier;
    beforeAll(async () => {
      opencode = await recordedOpenCode();
      app = await openApp({ root: inBase('agents'), env: { ...ENV, ...opencode.env } });
    });
    afterAll(() => app.close().then(opencode.close));
    beforeEach(() => void (earlier = opencode.model.requests().length));
    const requests = () => opencode.model.requests().slice(earlier);
    const prompts = () => requests().map(({ prompt }) => prompt);

    test.each([
      ['waiting', [{}], 'fixed', []],
      ['killed', [{}, {}], 'half', ['Write half.']],
    ])('the work of a %s run is merged from its worktree', async (how, answers, name, asked) => {
      const { result, steps: ended } = await finish(app, agents.worktree[how], ...answers);
      expect(result.merged).toEqual([{ branch: ended.fix.output.branch, files: [`${name}.txt`] }]);
      expect(readFileSync(inBase('agents', `${name}.txt`), 'utf8')).toBe(name);
      expect(prompts()).toEqual(asked);
      const worktrees = execFileSync('git', ['worktree', 'list'], {
        cwd: inBase('agents'),
        env: ENV,
        encoding: 'utf8',
      });
      expect(worktrees).not.toContain(ended.fix.output.branch);
    });

    test.each([
      ['waiting', ['second']],
      ['killed', []],
    ])('a %s script makes only the calls that had not finished', async (how, lines) => {
      const { result } = await finish(app, agents.script[how], {});
      const [answers, tools] = [
        [{ n: 3 }, ['twice', 'twice'], 'chatted'],
        [['test'], 4, { text: 'hi', count: 2 }],
      ];
      expect(result).toEqual([...answers, ...tools, [`${how}.txt`], 'first', 'second', 'ok']);
      expect(prompts()).toEqual([`Finish ${how}.`]);
      expect(ran()).toEqual(lines);
    });

    test.each([
      ['waiting', { choice: 'continue' }, 2, ['Draft it.', 'Polish it.', 'Judge it.'], ['validation', 'check']],
      ['killed', {}, 1, ['Polish it.', 'Judge it.'], ['check']],
    ])('a %s loop goes on in its session', async (how, answer, rounds, phases, lines) => {
      opencode.model.on('Judge it.', '{"verdict": "STOP", "gaps": []}');
      expect((await finish(app, agents.loop[how], answer)).result).toMatchObject({ verified: true, rounds });
      expect(prompts().map((prompt) => /\w+ it\.\s*$|(Draft|Polish|Judge) it\./.exec(prompt)[0])).toEqual(phases);
      expect(requests()[0].prompts).toHaveLength(3);
      expect(ran()).toEqual(lines);
    });

    test.each(['waiting', 'killed'])('a %s playbook runs again', async (how) => {
      opencode.model.on('Play it.', 'Played.');
      expect((await finish(app, agents.playbook[how], {})).result.response).toBe('Played.');
      expect(prompts()).toEqual([expect.stringContaining('Play it.')]);
    });

    test.each(reruns)('%s reuses a finished step of each type', async (_, rerun) => {
      expect((await rerun(app, agents.failed, format)).result.stdout).toBe('3 chatted hi twice true rerun.txt');
      expect([...prompts(), ...ran()]).toEqual([]);
    });
  });

  test.each(format >= 2 ? ['waiting', 'killed'] : [])(
    'a %s run goes on in its worktree, with its artifacts and variables, and lands',
    async (how) => {
      const app = await openApp({ root: inBase('checkout'), env: { ...ENV, RECORDED_STAGE: 'prod' } });
      onTestFinished(() => app.close());
      const { runId, result } = await finish(app, checkout[how], {});
      expect([result.stdout, ran()]).toEqual(['staging noted staging', ['held']]);
      await app.land(runId);
      expect(readFileSync(inBase('checkout', `${how}.txt`), 'utf8')).toBe('staging\n');
    },
  );

  test('of triggers: consents, a pause, an archive, a secret, a queue and the cursor of a schedule hold', async () => {
    rmSync(inBase('go'));
    const env = { ...ENV, BATON_WEBHOOK_PORT: String(await freePort()) };
    const app = await openApp({ root: inBase('triggers'), env, recover: true });
    onTestFinished(() => app.close());
    const statuses = async () => (await app.runs()).map(({ status }) => status);
    await expect.poll(ran).toEqual(['held']);
    await expect.poll(statuses).toEqual(['pending', 'pending', 'running']);
    writeFileSync(inBase('go'), '');
    await expect.poll(statuses).toEqual(Array(3).fill('completed'));
    expect(ran()).toEqual(Array(3).fill(['held', 'called']).flat());
    const states = (await app.workflows()).map(({ id, triggers }) => [id, triggers?.state]);
    expect(Object.fromEntries(states)).toEqual({
      called: undefined,
      hook: 'armed',
      paused: 'paused',
      scheduled: 'armed',
    });
    expect((await app.webhook('hook')).secret).toBe(triggers.secret);
  });
});
