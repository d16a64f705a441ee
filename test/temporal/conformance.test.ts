import { afterAll, describe, expect, test, vi } from 'vitest';
import { gate, isRunning, lines } from '../recovery/scene.ts';
import { get, living, SERVER, serving, visit } from '../services/server.ts';
import { call, held } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { branch, feedbackGate, js, repeat, sh, untilFile } from '../support/steps.ts';
import { startTemporal } from '../support/temporal.ts';
import { workspace } from '../support/workspace.ts';
import { travel } from '../values/travel.ts';

vi.setConfig({ testTimeout: 120_000, maxConcurrency: 8 });

const [temporal, opencode] = await Promise.all([startTemporal(), offlineOpenCode()]);
const { model } = opencode;
afterAll(async () => {
  await temporal.close();
  await opencode.close();
});

const CAREFUL = { '.opencode/agents/careful.md': '---\npermission:\n  bash: ask\n---\nYou take care.\n' };

const statuses = ({ steps }) => Object.fromEntries(Object.entries(steps).map(([id, { status }]) => [id, status]));

describe.each(['embedded', 'Temporal'])('the %s runtime', async (runtime) => {
  const onTemporal = runtime === 'Temporal';
  const ws = workspace({ ...CAREFUL, ...SERVER }, { ...opencode.env, ...(onTemporal && temporal.env()) }, afterAll);
  const worker = onTemporal ? await temporal.worker(ws) : undefined;
  afterAll(() => worker?.stop('SIGTERM'));
  const app = await ws.app();

  function start(workflow, definition, inputs = {}) {
    ws.define(workflow, definition);
    return app.start({ workflow, inputs, source: 'test' });
  }
  const run = async (...words) => app.settled(await start(...words));
  const answer = ({ runId }, request = {}) => app.resume(runId, request).then(() => app.settled(runId));
  const until = (check) => vi.waitFor(check, { timeout: 90_000, interval: 100 });

  describe.concurrent('runs', () => {
    test('services, of which one dies while a person is asked and the other ends with the run', async () => {
      const own = { env: { PIDS: 'service-pids' } };
      const asked = await run('services', [
        serving(0, own),
        serving(0, { ...own, id: 'frail' }),
        gate('look'),
        visit('visit', { condition: '{{steps.frail.failed}}' }),
      ]);
      await get(`${asked.services.frail.url}die`).catch(() => undefined);
      await until(async () => expect((await app.report(asked.runId)).failures).toBe(1));
      const services = { dev: { status: 'stopped' }, frail: { status: 'died' } };
      const steps = { visit: { status: 'completed' } };
      expect(await answer(asked)).toMatchObject({ status: 'completed', failures: 1, services, steps });
      expect(living(ws, 'service-pids')).toEqual([]);
    });

    test('a matrix with a cell that fails, one run at a time, and tells finally what came of it', async () => {
      model.on(`Greet ${runtime}.`, 'Hello.');
      const cell = sh('cell', 'test {{inputs.item.os}}{{inputs.item.node}} != mac22');
      const definition = {
        overlap: 'queue',
        steps: [
          sh('os', "printf 'linux\\nmac\\n'"),
          {
            id: 'all',
            type: 'iterator',
            items: { os: '{{steps.os.lines}}', node: [20, 22] },
            failFast: false,
            failOnError: false,
            runStep: cell,
          },
          { id: 'greet', type: 'agent', prompt: `Greet ${runtime}.` },
          { id: 'gate', type: 'suspend', timeout: '1h', message: "{{steps.all.failed ? steps.all.error : 'Fine'}}" },
        ],
        finally: [sh('tell', 'echo {{run.status}} {{run.cost}}')],
      };
      const first = await run('matrix', definition);
      expect(first.questions[0].message).toContain('1 of 4 items failed: {"os":"mac","node":22}');
      const second = await start('matrix', definition);
      expect((await app.run(second)).status).toBe('pending');
      const { steps, cost, failures } = await answer(first);
      expect([steps.tell.output.stdout, cost > 0, failures]).toEqual([`completed ${cost}`, true, 1]);
      expect((await answer(await app.settled(second))).status).toBe('completed');
    });

    test('an agent, which asks for permission and is paid for', async () => {
      model.on(`Touch ${runtime}.`, call('bash', { command: 'touch allowed', description: 'Run' }), 'Touched.');
      const runId = await start('agent', [{ id: 'ask', type: 'agent', agent: 'careful', prompt: `Touch ${runtime}.` }]);
      const asked = await until(async () => {
        const report = await app.report(runId);
        expect(report.endedAt ?? report.questions[0]).toBeDefined();
        return report;
      });
      expect([asked.error, ...asked.questions]).toMatchObject([
        null,
        { kind: 'permission', message: expect.stringContaining('touch allowed') },
      ]);
      expect(ws.exists('allowed')).toBe(false);
      const report = await answer({ runId }, { choice: 'allow' });
      expect([report.status, report.result.response, ws.exists('allowed')]).toEqual(['completed', 'Touched.', true]);
      expect(report.cost).toBeCloseTo(2 * 0.00045, 9);
    });

    test('onWait, once for each wait, whoever asks', async () => {
      model.on(`Tell ${runtime}.`, call('bash', { command: 'true', description: 'Run' }), 'Told.');
      const runId = await start('told', {
        steps: [{ id: 'ask', type: 'agent', agent: 'careful', prompt: `Tell ${runtime}.` }, gate('one'), gate('two')],
        onWait: [sh('tell', 'echo {{inputs.wait.kind}} {{inputs.wait.step}} >> told')],
      });
      const told = ['permission ask', 'approval one', 'approval two'];
      for (const [index, line] of told.entries()) {
        await until(() => expect(lines(ws, 'told')[index]).toBe(line));
        await until(() => app.resume(runId, index > 0 ? { step: line.split(' ')[1] } : { choice: 'allow' }));
      }
      expect([(await app.settled(runId)).status, lines(ws, 'told')]).toEqual(['completed', told]);
    });

    test('a run in the background, which outlives the command that started it', async () => {
      ws.define('apart', [sh('work', `${untilFile('apart')}; echo done`), gate('gate')]);
      const starter = await ws.open();
      const runId = await starter.start({ workflow: 'apart', background: true, source: 'test' });
      await starter.close();
      ws.write('apart', '');
      expect((await app.settled(runId)).questions).toMatchObject([{ kind: 'approval' }]);
      expect(await answer({ runId })).toMatchObject({ status: 'completed', background: true });
    });

    test('an agent, which is sent a message and then meets a rate limit', async () => {
      const turn = held();
      model.on(`Draft ${runtime}.`, { text: 'Drafting.', until: turn.until });
      model.on(`Shorter ${runtime}.`, { status: 429, text: 'Rate limit reached', retryAfterMs: 600_000 });
      const runId = await start('steered', [{ id: 'ask', type: 'agent', prompt: `Draft ${runtime}.` }]);
      await until(async () => expect((await app.log(runId, 'main/ask', 0)).text).toContain('Drafting.'));
      await until(async () => expect((await app.report(runId)).steps.ask.status).toBe('running'));
      expect(await app.say(runId, `Shorter ${runtime}.`)).toMatchObject({ step: 'ask', taken: true });
      turn.release();
      await until(async () => expect((await app.run(runId)).held).toMatchObject({ why: 'rate-limit' }));
      expect((await app.log(runId, 'main/ask', 0)).text).toContain(`You said: Shorter ${runtime}.`);
      await app.cancel(runId);
      expect((await app.settled(runId)).status).toBe('cancelled');
      expect((await app.run(runId)).held).toBeUndefined();
    });

    test('values, which arrive as they left', ({ onTestFinished }) =>
      travel(ws, app, '1234567890123456789', onTestFinished));

    test('a loop, until its verifier is content', async () => {
      const phases = ['work', 'verify-goal'].map((id) => ({ id, prompt: `${id} ${runtime}.` }));
      model.on(`work ${runtime}.`, 'Worked.');
      model.on(`verify-goal ${runtime}.`, '{"verdict":"CONTINUE","gaps":["more"]}', '{"verdict":"STOP"}');
      ws.define('twice', { phases });
      const runId = await app.start({ workflow: 'loop-twice', inputs: { goal: 'g' }, source: 'test' });
      expect(await app.settled(runId)).toMatchObject({ status: 'completed', result: { verified: true, rounds: 2 } });
    });

    test('rounds with feedback, a delay and a question at max, and the arms of a branch', async () => {
      const way = branch('way', {
        again: ['{{previous.gate.data.feedback}}', sh('say', 'echo {{previous.gate.data.feedback}}')],
        first: [undefined, js('say', 'return inputs.index')],
      });
      const more = { until: '{{steps.gate.data.approved}}', max: 1, onMax: 'ask', delay: 10 };
      let report = await run('rounds', [repeat('refine', [way, feedbackGate], more)]);
      for (const request of [{ feedback: 'Shorter' }, {}, {}]) report = await answer(report, request);
      expect(report.steps.refine.output).toMatchObject({
        rounds: 2,
        results: [{ way: { case: 'first', result: 0 } }, { way: { case: 'again', result: { stdout: 'Shorter' } } }],
      });
    });

    test('a graph, whose branches go on apart, with conditions and values', async () => {
      const report = await run(
        'graph',
        [
          sh('slow', `${untilFile('graph-went')}; echo S`),
          sh('quick', 'echo {{inputs.word}}', { after: [] }),
          sh('next', 'touch graph-went; echo {{steps.quick.stdout}}!'),
          sh('never', 'exit 1', { condition: '{{steps.quick.stdout == "other"}}' }),
          sh('join', 'echo {{steps.slow.stdout}} {{steps.next.stdout}}', { after: ['slow', 'never'] }),
        ],
        { word: 'a; b' },
      );
      expect([report.error, report.result.stdout, report.steps.never.status]).toEqual([null, 'S a; b!', 'skipped']);
      expect(report.steps.never.reason).toContain('steps.quick.stdout is "a; b"');
      expect(Boolean((await app.run(report.runId)).cluster)).toBe(onTemporal);
    });

    test('a command stops at its first failure, and a condition that cannot be judged fails', async () => {
      const report = await run('unjudged', {
        steps: [sh('lines', 'echo before\nfalse\necho after')],
        onFailure: [sh('asks', 'true', { condition: '{{steps.lines.stdout.go}}' })],
      });
      expect(report.steps).toMatchObject({
        lines: { status: 'failed', output: { stdout: 'before' } },
        asks: { status: 'failed', error: expect.stringContaining('cannot be judged') },
      });
    });

    test('retries, then onFailure and finally', async () => {
      const report = await run('failing', {
        steps: [sh('bad', 'echo try >> tries; exit 3', { retry: { attempts: 3, delay: 10 } }), sh('later', 'true')],
        onFailure: [sh('which', 'echo {{inputs.error.stepId}}')],
        finally: [sh('tidy', 'true')],
      });
      expect([report.status, report.error]).toEqual(['failed', expect.stringContaining('exit code 3')]);
      expect([lines(ws, 'tries').length, report.steps.which.output.stdout]).toEqual([3, 'bad']);
      expect(report.steps.tidy.status).toBe('completed');
      expect(report.steps.later.output).toBeNull();
    });

    test.each([
      ['step', [sh('long', 'sleep 600', { timeout: 200 })]],
      ['workflow', { timeout: 200, steps: [sh('long', 'sleep 600')] }],
      ['approval', [gate('gate', { timeout: 200 })]],
    ])('the timeout of the %s', async (what, definition) => {
      const runId = await start(`slow-${what}`, definition);
      await until(async () =>
        expect(await app.report(runId)).toMatchObject({ status: 'failed', error: expect.stringMatching(/timed out/i) }),
      );
    });

    test('a timeout ends what a finished step left', async () => {
      const runStep = { type: 'wait', durationMs: 600_000 };
      const report = await run('overdue', [
        sh('left', 'sleep 600 >/dev/null 2>&1 & echo $! > left'),
        { id: 'slow', type: 'iterator', items: [1], timeout: 50, runStep },
      ]);
      expect([report.status, lines(ws, 'left').map(isRunning)]).toEqual(['failed', [false]]);
    });

    test('an iterator, with its results in order, and a wait', async () => {
      const runSteps = [{ id: 'nap', type: 'wait', durationMs: '{{inputs.item}}' }, sh('say', 'echo {{inputs.index}}')];
      const report = await run('each', [
        { id: 'each', type: 'iterator', items: [90, 1, 30], concurrency: 3, runSteps },
      ]);
      expect(report.result.results.map(({ say }) => say.stdout)).toEqual(['0', '1', '2']);
    });

    test('two approvals, one answered before its deadline and one refused', async () => {
      const first = await run('gates', [
        gate('one', { timeout: 3_600_000, resumeSchema: { note: 'string' } }),
        sh('say', 'echo {{steps.one.data.note}}'),
        gate('two', { after: [] }),
      ]);
      expect([first.status, first.questions.length]).toEqual(['suspended', 2]);
      const second = await answer(first, { step: 'one', data: { note: 'fine' } });
      expect([second.status, second.steps.say.output.stdout]).toEqual(['suspended', 'fine']);
      const last = await answer(first, { choice: 'reject' });
      expect([last.status, last.questions]).toEqual(['cancelled', []]);
    });

    test('a cancel, which ends a grandchild and what a finished step left, and then runs finally', async () => {
      const runId = await start('cancelled', {
        steps: [
          sh('left', 'sleep 600 >/dev/null 2>&1 & echo $! >> pids'),
          sh('deep', `sh -c 'sleep 600 & echo $! >> pids; wait'; true`),
        ],
        finally: [sh('tidy', 'true')],
      });
      await until(() => expect(lines(ws, 'pids')).toHaveLength(2));
      await app.cancel(runId);
      const report = await app.settled(runId);
      expect([report.status, statuses(report)]).toEqual([
        'cancelled',
        { left: 'completed', deep: 'cancelled', tidy: 'completed' },
      ]);
      expect(lines(ws, 'pids').filter(isRunning)).toEqual([]);
    });

    test('nested workflows, from a step and from a script that waits for an approval', async () => {
      ws.define('echo', [sh('say', 'echo {{inputs.x}}')]);
      ws.define('gate', [gate('ok')]);
      const source = `const echo = async (x) => (await workflow('echo', { x })).stdout;
        const both = await Promise.all(['a', 'b'].map(echo));
        await workflow('gate');
        return echo(both.join())`;
      const waiting = await run('nested', [
        { id: 'sub', type: 'workflow', workflow: 'echo', inputs: { x: 'in' } },
        js('twice', 'return steps.sub.result.stdout.repeat(2)'),
        { id: 'script', type: 'script', source },
      ]);
      expect([waiting.status, waiting.steps.twice.output.result]).toEqual(['suspended', 'inin']);
      expect((await answer(waiting)).steps.script.output.result).toBe('a,b');
    });

    test('a script, with a timer, an agent of Claude Code, a failure that marks the run and one that fails it', async () => {
      model.on('Refuse it.', { status: 400, text: 'Refused' });
      model.on('Sign in.', { status: 401, text: 'Bad key' });
      const script = (last) => [
        {
          id: 'script',
          type: 'script',
          source: `const never = setTimeout(() => null.x, 1e9);
            await new Promise((resolve) => setTimeout(resolve, 20));
            clearTimeout(never);
            return parallel([() => agent('Look ${runtime}.', { agentType: 'Explore', stallMs: 1 }), () => agent('${last}')]);`,
        },
      ];
      const [marked, failed] = await Promise.all([
        run('marked', script('Refuse it.')),
        run('locked', script('Sign in.')),
      ]);
      expect(marked).toMatchObject({ status: 'completed', result: ['ok', null], failures: 1 });
      expect((await app.run(marked.runId)).failures).toBe(1);
      expect(model.requests(`Look ${runtime}.`)[0].system).toContain('You explore');
      expect([failed.status, failed.error]).toEqual(['failed', expect.stringContaining('answered 401')]);
    });

    test('a rerun, which reuses what finished', async () => {
      const first = await run('again', [sh('once', 'echo once | tee -a reran'), sh('flaky', 'cat mended')]);
      ws.write('mended', 'yes');
      const second = await app.settled(await app.rerun(first.runId, { source: 'test', inDoubt: 'reuse' }));
      expect([first.status, second.result.stdout, second.steps.once.reused]).toEqual(['failed', 'yes', true]);
      expect(lines(ws, 'reran')).toEqual(['once']);
    });
  });
});
