import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { freePort } from '../../support/free-port.ts';
import { commitAll } from '../../support/git.ts';
import { call, never } from '../../support/model.ts';
import { ran, recordedOpenCode } from './machine.ts';
import { isHeld, recordedWorkspace, until } from './recorded-workspace.ts';
import { takeSnapshot } from './snapshot.ts';

const [TOKEN, NOTE] = ['token=recorded-secret', '{"note": "early"}'];

/** What no run needs again: among it, the address of a server that is gone, and all of OpenCode's data but its sessions. */
const LEFT_OUT = [/^(ran$|home\/)/, /\.git\/hooks\//, /^state\/opencode\/(servers\/|.*\.mjs$)/, /^data\/(?!.*\.db$)/];

/** Gives a run that waits at its last approval, and one that was killed after it. */
async function waitingAndKilled(ws, reachGate, isAtWork, ...answer) {
  const [waiting, killed] = [await reachGate('waiting'), await reachGate('killed')];
  await ws.kill(isAtWork, 'resume', killed, ...answer);
  return { waiting, killed };
}

/** Only a rerun stores fingerprints, so one is left waiting after all the steps that it has reused. */
async function failedAndRerun(ws, runId) {
  await ws.reach('failed', 'resume', runId);
  return { runId, rerun: await ws.reach('suspended', 'rerun', runId, '--from', 'confirm') };
}

async function recordSteps(dist) {
  const ws = recordedWorkspace(dist, 'steps', { RECORDED_VALUE: 'from-the-environment' });
  const wait = (...args) => ws.reach('suspended', ...args);
  const logIn = async () => wait('resume', await wait('run', 'steps', TOKEN), '{"word": "recorded-password"}');
  const steps = await waitingAndKilled(ws, logIn, isHeld, NOTE);
  const nested = await waitingAndKilled(ws, () => wait('run', 'nested'), isHeld);
  const expired = await wait('run', 'expired');
  await ws.kill(() => ran().at(-1) === 'flaky', 'run', 'timers');
  const timers = await ws.latestRun();

  const server = createServer((_, response) => response.end('served'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `url=http://127.0.0.1:${server.address().port}`;
  const failed = await failedAndRerun(ws, await wait('resume', await wait('run', 'failed', TOKEN, url), NOTE));
  server.close();

  const pins = { build: { stdout: 'built' }, 'each[1]/say': { stdout: 'second' } };
  writeFileSync(join(ws.root, 'pins.json'), JSON.stringify(pins));
  const pinned = await wait('run', 'pinned', '--mock', 'pins.json');
  await ws.withApp(async (app) => {
    for (const [step, output] of Object.entries(pins)) await app.pin('pinned', step, output);
    await app.enable(join(ws.root, '.opencode/workflows/coded.mjs'));
  });
  return { steps, nested, expired, timers, failed, pinned };
}

async function recordAgents(dist, { model, env }) {
  const ws = recordedWorkspace(dist, 'agents', env);
  writeFileSync(join(ws.root, 'README.md'), 'Recorded.\n');
  commitAll(ws);
  const wait = (...args) => ws.reach('suspended', ...args);
  const hangs = (words, ...first) => {
    const asked = model.requests(words).length + first.length;
    model.on(words, ...first, { text: 'Well', until: never });
    return () => model.requests(words).length > asked;
  };
  const write = (name) => call('write', { filePath: `${name}.txt`, content: name });
  for (const name of ['fixed', 'waiting', 'killed', 'rerun']) model.on(`Write ${name}.`, write(name), 'written');
  model.on('Count.', '{"n": 3}');
  model.on('Twice.', 'twice');
  model.on('Chat on.', 'chatted');
  model.on('Draft it.', 'drafted');
  model.on('Polish it.', 'polished');

  model.on('Judge it.', '{"verdict": "STOP", "gaps": []}');
  const failed = await failedAndRerun(ws, await wait('run', 'failed'));

  const worktree = { waiting: await wait('run', 'worktree', 'name=fixed') };
  await ws.kill(hangs('Write half.', write('half')), 'run', 'worktree', 'name=half');
  worktree.killed = await ws.latestRun();

  const script = await waitingAndKilled(ws, (name) => wait('run', 'script', `name=${name}`), hangs('Finish killed.'));

  model.on('Judge it.', '{"verdict": "CONTINUE", "gaps": ["one gap"]}');
  const loop = { waiting: await wait('run', 'loop-bound', 'goal=Be done.') };
  await ws.kill(hangs('Polish it.'), 'run', 'loop-bound', 'goal=Be done.');
  loop.killed = await ws.latestRun();

  await ws.kill(hangs('Play it.'), 'run', 'playbook');
  const playbook = { killed: await ws.latestRun() };
  model.on('Play it.', call('read', { filePath: '.env' }));
  writeFileSync(join(ws.root, '.env'), '');
  const asks = () => ws.withApp(async (app) => (await app.runs())[0].questions.length > 0);
  await ws.kill(asks, 'run', 'playbook');
  playbook.waiting = await ws.latestRun();
  return { failed, worktree, script, loop, playbook };
}

/** Undefined for a build that cannot give a run a worktree. */
async function recordCheckout(dist) {
  const ws = recordedWorkspace(dist, 'checkout', { RECORDED_STAGE: 'staging' });
  commitAll(ws);
  if (!(await ws.withApp(async (app) => 'land' in app))) return undefined;
  return waitingAndKilled(ws, (name) => ws.reach('suspended', 'run', 'isolated', `name=${name}`), isHeld);
}

/** The first time starts a run that is killed, the second one that is queued, and the third is missed. */
async function recordTriggers(dist) {
  const ws = recordedWorkspace(dist, 'triggers', { BATON_WEBHOOK_PORT: String(await freePort()) });
  const times = [10, 12, 20].map((seconds) => new Date(Date.now() + seconds * 1000).toISOString().slice(0, 19) + 'Z');
  const scheduled = {
    id: 'scheduled',
    triggers: times.map((at) => ({ schedule: { type: 'once', at }, overlap: 'queue' })),
    steps: [
      { id: 'work', type: 'shell', command: 'sh ../work held', idempotent: true },
      { id: 'call', type: 'workflow', workflow: 'called' },
    ],
  };
  writeFileSync(join(ws.root, '.opencode/workflows/scheduled.json'), JSON.stringify(scheduled));
  await ws.kill(() => Date.now() > Date.parse(times[1]) + 1000 && isHeld(), 'serve');
  for (const words of ['pause paused', 'archive archived']) await ws.start(...words.split(' ')).ended;
  const [runs, { secret }] = await ws.withApp((app) => Promise.all([app.runs(), app.webhook('hook')]));
  if (runs.map(({ status }) => status).join() !== 'pending,running') throw new Error('The schedule fired out of time.');
  await until(() => Date.now() > Date.parse(times[2]));
  return { secret };
}

/** Records runs of the embedded engine. Gives the ids by which tests find them, and all that was stored. */
export async function recordLocal(dist) {
  const opencode = await recordedOpenCode();
  try {
    const steps = await recordSteps(dist);
    const agents = await recordAgents(dist, opencode);
    const checkout = await recordCheckout(dist);
    const triggers = await recordTriggers(dist);
    return {
      steps,
      agents,
      checkout,
      triggers,
      files: takeSnapshot((path) => !LEFT_OUT.some((pattern) => pattern.test(path))),
    };
  } finally {
    await opencode.close();
  }
}
