import { expect, test } from 'vitest';
import { sh, untilFile } from '../support/steps.ts';
import { workspace } from '../support/workspace.ts';

const each = {
  id: 'each',
  type: 'iterator',
  items: [1, 2],
  runStep: sh('say', 'echo {{inputs.item}} {{inputs.token}}'),
};
const gate = (id) => ({ id, type: 'suspend' });
const definition = (steps) => ({ inputs: { token: 'string' }, secrets: ['token'], steps });

test('whoever awaits a run gets the report that is stored, from whatever point they wait', async () => {
  const ws = workspace();
  const [app, other] = [await ws.app(), await ws.open()];
  const runId = await ws.start(definition([sh('first', 'touch began'), sh('hold', untilFile('go')), each]), {
    token: 'hunter2-hunter2',
  });
  await expect.poll(() => ws.exists('began')).toBe(true);
  const late = Promise.all([app.settled(runId), app.settled(runId.slice(0, 8))]);
  expect((await app.report(runId)).status).toBe('running');
  ws.write('go', '');
  const [report, same] = await late;
  expect(report.steps.each.output.results[1].stdout).toBe('2 ***');
  expect([same, await other.report(runId)]).toEqual([report, report]);
});

test('and also where another process had the run in between', async () => {
  const ws = workspace();
  const [app, other] = [await ws.app(), await ws.open()];
  const { runId } = await ws.run(definition([gate('one'), sh('theirs', 'echo theirs'), gate('two'), each]), {
    token: 'hunter2-hunter2',
  });
  await other.resume(runId);
  await other.settled(runId);
  await app.resume(runId);
  const report = await app.settled(runId);
  expect([report.status, report.steps.theirs.output.stdout]).toEqual(['completed', 'theirs']);
  expect(await other.report(runId)).toEqual(report);
});
