import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { get } from 'node:http';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { sql } from '../recovery/scene.ts';
import { call, never } from '../support/model.ts';
import { offlineOpenCode, VERSIONS } from '../support/opencode.ts';
import { agentWorkspace } from './agent-workspace.ts';
import { isRunning } from './processes.ts';

vi.setConfig({ testTimeout: 180_000 });

const MINUTE = 60_000;

/** Leaves a run as a crash would have, just before its step's outcome was stored. */
function forgetEnding(space, runId: string) {
  const ofRun = `id >> 32 = (SELECT n FROM baton_runs WHERE id = '${runId}')`;
  sql(
    space,
    `DELETE FROM baton_batches WHERE ${ofRun}
       AND id >= (SELECT min(id) FROM baton_batches WHERE ${ofRun} AND body LIKE '%"settled"%');
     UPDATE baton_runs SET status = 'running', ended_at = NULL, owner = NULL, wake_at = 0 WHERE id = '${runId}'`,
  );
}

/** The requests that have had no reply yet. Node gives up on each of those after five minutes. */
function unansweredRequests() {
  const open = new Set();
  const listeners = {
    create: ({ request }) => open.add(request),
    headers: ({ request }) => open.delete(request),
    error: ({ request }) => open.delete(request),
  };
  for (const [name, listener] of Object.entries(listeners)) {
    subscribe(`undici:request:${name}`, listener);
    onTestFinished(() => void unsubscribe(`undici:request:${name}`, listener));
  }
  return open;
}

describe.each(VERSIONS)('OpenCode %i', async (version) => {
  const opencode = await offlineOpenCode({}, version);
  const { model } = opencode;
  afterAll(() => opencode.close());
  const space = agentWorkspace(opencode.env, { '.env': 'TOKEN=1\n' }, afterAll);

  function fakeClock() {
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
    onTestFinished(() => void vi.useRealTimers());
  }

  test("a subagent's request that nobody answers is denied at the deadline, and the step says so", async () => {
    const unattended = space.open({ settings: { askTimeout: 50 } });
    model.on('delegate', call('task', { description: 'Look', prompt: 'child', subagent_type: 'general' }), 'Parent.');
    model.on('child', call('read', { filePath: '.env' }), 'Child.');
    const { output, log, failures } = await (
      await space.start({ prompt: 'delegate', agent: 'build' }, unattended)
    ).done();
    expect(output).toMatchObject({ response: 'Parent.', denied: [expect.stringMatching(/\.env \(nobody answered/)] });
    expect(log).toMatch(/Denied, as nobody answered in time: read: .*\.env/);
    expect(failures).toBe(1);
    await (await unattended).close();
  });

  test('a long answer waits on no request, and its chat keeps the server until the chat is closed', async () => {
    let release!: (value?: unknown) => void;
    const until = new Promise((resolve) => (release = resolve));
    model.on('long', call('bash', { command: 'echo $PPID', description: 'Ask' }), {
      text: 'Still ',
      until,
      rest: 'here.',
    });
    const unanswered = unansweredRequests();
    const [app, other] = [await space.app(), await space.open()];
    const step = await space.start({ prompt: 'long', agent: 'build' });
    await expect.poll(step.log, { timeout: 100_000 }).toContain('Still');
    await expect.poll(() => unanswered.size).toBe(0);
    const server = Number.parseInt(model.requests('long').at(-1)!.results[0]!);

    const live = await other.sessionCommand(step.runId, 'ask');
    const password = (live.env.OPENCODE_SERVER_PASSWORD ?? live.env.OPENCODE_PASSWORD)!;
    expect(JSON.stringify([live.args, await app.batches(step.runId, 0)])).not.toContain(password);
    const url = `${/http:[^"]+/.exec(JSON.stringify(live.args))![0]}${version === 1 ? '/global/event' : '/api/event'}`;
    const chat = await new Promise((resolve) => get(url, { auth: `opencode:${password}`, agent: false }, resolve));
    expect(chat.statusCode).toBe(200);

    fakeClock();
    await vi.advanceTimersByTimeAsync(6 * MINUTE);
    release();
    const { output } = await step.done();
    expect(output?.response).toBe('Still here.');
    await vi.advanceTimersByTimeAsync(6 * MINUTE);
    expect((await space.ask({ prompt: 'again' })).status).toBe('completed');
    expect(isRunning(server)).toBe(true);

    chat.destroy();
    await expect.poll(() => (vi.advanceTimersByTime(6 * MINUTE), isRunning(server))).toBe(false);
    const stored = await other.sessionCommand(step.runId, 'ask');
    expect(stored).toMatchObject({ args: expect.arrayContaining([output!.sessionId]), cwd: space.root });
    expect(stored.args.join()).not.toContain('http:');
  });

  test('after a crash a finished answer is collected, and one that was cut off is asked for again', async () => {
    const lost = space.open();
    model.on('finished', 'Paid once.');
    model.on('cut off', { text: 'Well ', until: never }, 'Second time.');
    const finished = await space.start({ prompt: 'finished', agent: 'build' }, lost);
    await finished.done();
    const cut = await space.start({ prompt: 'cut off' }, lost);
    await expect.poll(cut.log).toContain('Well');
    await (await lost).close();
    forgetEnding(space, finished.runId);

    const app = await space.app();
    const outputs = [];
    for (const { runId } of [finished, cut]) {
      await app.resume(runId);
      outputs.push((await app.settled(runId)).steps.ask!.output);
    }
    expect(outputs).toMatchObject([{ response: 'Paid once.', tokens: 110 }, { response: 'Second time.' }]);
    expect(model.requests('finished')).toHaveLength(1);
  });
});
