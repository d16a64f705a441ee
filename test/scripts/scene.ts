import { expect, onTestFinished } from 'vitest';
import { emptyRun, foldRun } from '../../src/model/run/fold-run.ts';
import { sh } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

export const script = (source, more = {}) => ({ id: 's', type: 'script', source, ...more });

export const threadCount = () => process.report.getReport().workers.length;

/** A workspace for scripts. Its workflow `echo` notes the input `x` in the file `ran`, and prints it. */
export function scene(env = {}, atEnd = onTestFinished) {
  const ws = workspace({ ran: '', '.gitignore': 'ran\n' }, env, atEnd);
  ws.define('echo', [sh('say', 'echo {{inputs.x}} >> ran; echo {{inputs.x}}')]);
  ws.define('gate', [{ id: 'ok', type: 'suspend' }]);

  /** The steps that are the script's calls. */
  async function calls(runId) {
    const [app, state] = [await ws.app(), emptyRun()];
    for (let seq = 0, more; (more = await app.batches(runId, seq)).length > 0; seq = more.at(-1).seq)
      foldRun(state, more);
    return [...state.steps.values()].filter(({ key }) => /^main\/s\/calls\/[^/]+$/.test(key));
  }
  async function settled(runId) {
    const app = await ws.app();
    const report = await app.settled(runId);
    const { text: log } = await app.log(runId, 'main/s', 0);
    return { ...report, value: report.steps.s.output?.result, log, calls: await calls(runId) };
  }
  const start = (source, { workflow = {}, inputs = {}, ...more } = {}) =>
    ws.start({ ...workflow, steps: [script(source, more)] }, inputs);
  const run = async (source, options = {}) => settled(await start(source, options));
  async function value(source, options = {}) {
    const report = await run(source, options);
    expect(report.error).toBeNull();
    return report.value;
  }
  async function rerun({ runId }, source = undefined) {
    if (source) ws.define('test', [script(source)]);
    const app = await ws.app();
    const [plan] = (await app.planRerun(runId, { source: 'test' })).steps;
    return { ...(await settled(await app.rerun(runId, { source: 'test' }))), plan };
  }
  const ran = () => ws.read('ran').split('\n').filter(Boolean);
  return { ws, start, settled, run, value, rerun, calls, ran };
}

/** One line of a script, which defines `echo(x)`. */
export const ECHO = `const echo = async (x) => (await workflow('echo', { x })).stdout;`;
