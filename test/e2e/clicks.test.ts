import { rmSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { sql } from '../support/sql.ts';
import { sh } from '../support/steps.ts';
import {
  chooseOption,
  clickHere,
  clickTwice,
  doubleClick,
  enterAtOnce,
  holdKey,
  pause,
  press,
  readFirst,
  tabTo,
  typeInto,
} from '../support/user-input.ts';
import { AS_TYPED } from '../support/vscode-baton.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const gate = (id, message, more = {}) => ({ id, type: 'suspend', message, ...more });
const grep = (id, files) =>
  sh(id, `grep -Hn bad ${files} || true`, { problemMatcher: '^(?<file>[^:]+):(?<line>\\d+):(?<message>.+)$' });
const VIEWPORT = { width: 1400, height: 1000 };
const LONG = `Ship these?\n${'A line of the release notes, which go on.\n'.repeat(40)}The last line.`;
const NOTED = { resumeSchema: { type: 'object', properties: { note: { type: 'string' } } } };
const WORKFLOWS = {
  deploy: [gate('staging', 'Deploy to staging?'), gate('prod', 'Deploy to PRODUCTION?')],
  both: {
    inputs: { env: 'string' },
    steps: [gate('one', 'Do the first?'), gate('two', 'Do the other?', { after: [] })],
  },
  tiny: [{ id: 'nap', type: 'wait', durationMs: 0 }],
  noted: [gate('gate', 'Go on?', NOTED)],
  long: [gate('gate', LONG, NOTED)],
  push: {
    inputs: { env: 'string' },
    steps: [
      sh('build', 'test -e mended && echo build {{inputs.env}} >> ran'),
      sh('ship', 'echo ship {{inputs.env}} >> ran'),
    ],
  },
  lint: { inputs: { changedFile: 'string' }, steps: [grep('whole', '*.txt'), grep('one', '{{inputs.changedFile}}')] },
};

const FILES = { 'a.txt': 'bad apple', 'b.txt': 'bad pear', 'c.md': 'bad plum', 'd.txt': 'bad fig', 'e.md': '' };

const ws = workspace(FILES, {}, afterAll);
for (const [id, workflow] of Object.entries(WORKFLOWS)) ws.define(id, workflow);
let app;
const vscode = editorForFile({ workspace: ws.root, settings: AS_TYPED, viewport: VIEWPORT });
const { canvas, button, row, look, nodeIs, inspector } = vscode;

const run = async (workflow, inputs?) =>
  (await app.settled(await app.start({ workflow, inputs, source: 'cli' }))).runId;
const shownRun = () => canvas().getByRole('combobox', { name: 'Shown run' });
const approve = (within) => within.getByRole('button', { name: 'Approve', exact: true });
const isInView = (target) =>
  target.evaluate((element) => {
    const { left, bottom } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(left + 4, bottom - 2));
  });
const togglePanel = () => vscode.runCommand('View: Toggle Panel Visibility');

/** The steps that still wait, once a stray click would have had its effect. The run is then cancelled. */
async function leftOf(runId) {
  await pause();
  const { questions } = await app.settled(runId);
  if (questions.length > 0) await app.cancel(runId);
  await app.settled(runId);
  return questions.map(({ message }) => message);
}

beforeAll(async () => {
  app = await ws.open({ env: vscode.env });
  await vscode.openViewContainer('Baton');
  await row('Workflows', 'deploy').waitFor();
});

test('of two clicks on stacked toasts or in the tree, one answers, and a toast that is cut short offers no answer', async () => {
  const both = await run('both', { env: 'staging' });
  const toasts = vscode.notification(/both: Do the.*staging/);
  await readFirst(toasts.nth(1));
  const [one, other] = await Promise.all([0, 1].map((at) => toasts.nth(at).boundingBox()));
  // The upper toast drops to where the lower one was.
  await clickTwice(approve(toasts.nth(one.y > other.y ? 0 : 1)));
  await expect.poll(() => toasts.count()).toBe(1);
  expect(await leftOf(both)).toHaveLength(1);

  const deploy = await run('deploy');
  const item = row('Runs', /^deploy.*Waiting/);
  await readFirst(item);
  await item.hover();
  await clickTwice(item.getByRole('button', { name: 'Approve' }));
  await vscode.notification('PRODUCTION').waitFor();
  expect(await leftOf(deploy)).toEqual(['Deploy to PRODUCTION?']);

  // Another window answers the question that the row still shows.
  const raced = await run('deploy');
  await readFirst(item);
  await item.getByText('deploy').hover();
  await item.getByRole('button', { name: 'Approve' }).hover();
  await app.resume(raced);
  await app.settled(raced);
  await clickHere(vscode.page);
  await vscode.page
    .getByText(/"staging" was already approved|had just appeared or moved/)
    .first()
    .waitFor();
  expect(await leftOf(raced)).toEqual(['Deploy to PRODUCTION?']);

  await run('long');
  const toast = vscode.notification('long: Ship these?');
  await toast.waitFor();
  expect(await toast.locator('.monaco-button').allTextContents()).toEqual(['Read and Answer']);
  await toast.getByRole('button', { name: 'Read and Answer' }).click();
  await inspector().getByText('The last line.').waitFor();
});

test('a long approval opens at its start, says that it has more, and keeps its buttons in view in a small window', async () => {
  onTestFinished(() => vscode.page.setViewportSize(VIEWPORT));
  await vscode.page.setViewportSize({ width: 820, height: 520 });
  await readFirst(approve(inspector()));
  await look('clicks-long-inspector');
  expect.soft(await isInView(approve(inspector()))).toBe(true);
  await button('Close inspector').click();
  await readFirst(button('Approve'));
  await look('clicks-long-canvas');
  expect.soft(await isInView(button('Approve'))).toBe(true);
  await button('More below').waitFor();
  await vscode.closeEditors();
  // A row has room for only the first line, so its Approve leads to the whole.
  await vscode.inline(row('Runs', /^gate.*Ship these/), 'Approve');
  await readFirst(approve(vscode.inbox()));
  await look('clicks-long-inbox', vscode.inbox());
  expect.soft(await isInView(approve(vscode.inbox()))).toBe(true);
  expect.soft(await isInView(vscode.inbox().getByText('long › gate'))).toBe(true);
  const more = vscode.inbox().getByRole('button', { name: 'More below' });
  await more.click();
  expect.soft(await isInView(vscode.inbox().getByText('long › gate'))).toBe(false);
  await press(vscode.page, 'End');
  await more.waitFor({ state: 'detached' });
  await approve(vscode.inbox()).click();
  await vscode.inbox().getByText('Nothing waits for you.').waitFor();
});

test('in the Inbox, two clicks answer one question, and the loser of two answers is told which stands', async () => {
  const both = await run('both', { env: 'staging' });
  await vscode
    .inbox()
    .getByText(/^Approval.*staging/)
    .nth(1)
    .waitFor();
  await readFirst(approve(vscode.inbox()).first());
  await doubleClick(approve(vscode.inbox()).first());
  expect(await leftOf(both)).toHaveLength(1);
  await vscode.inbox().getByText('Nothing waits for you.').waitFor();

  const deploy = await run('deploy');
  await clickTwice(approve(vscode.inbox()));
  await vscode.inbox().getByText('PRODUCTION').waitFor();
  await readFirst(approve(vscode.inbox()));

  // Another window's answer is stored, and this one has not heard of it yet.
  const signal = `INSERT INTO baton_signals SELECT n, 'main/prod', ?, '{"choice":"reject"}' FROM baton_runs WHERE id = ?`;
  sql(ws, signal, Date.now(), deploy);
  await approve(vscode.inbox()).click();
  await vscode.notification(/"prod" was already rejected, on .* The first answer stands/).waitFor();
  await vscode.screenshot('clicks-too-late');
  await app.resume(deploy).catch(() => undefined);
  await vscode.inbox().getByText('Nothing waits for you.').waitFor();
  await togglePanel();
});

test('a held Enter in the palette answers nothing', async () => {
  const deploy = await run('deploy');
  await row('Runs', /^deploy.*Waiting/).waitFor();
  await press(vscode.page, 'F1');
  await vscode.enterInQuickInput('>Baton: Approve');
  await vscode.quickPickItem('Baton: Approve').waitFor();
  await holdKey(vscode.page, 'Enter');
  await vscode.quickPickItem('deploy › staging').waitFor();
  await press(vscode.page, 'Escape');
  expect(await leftOf(deploy)).toEqual(['Deploy to staging?']);
});

test('on the canvas, two clicks or a held Enter answer one question', async () => {
  await row('Workflows', 'deploy').click();
  await button('Run').click();
  await clickTwice(button('Approve'));
  await canvas().getByRole('region', { name: 'prod is waiting' }).waitFor();
  expect(await leftOf(await shownRun().inputValue())).toEqual(['Deploy to PRODUCTION?']);

  await button('Run').click();
  await canvas().getByRole('region', { name: 'staging is waiting' }).waitFor();
  await tabTo(button('Approve'));
  await readFirst(button('Approve'));
  await holdKey(vscode.page, 'Enter');
  await canvas().getByRole('region', { name: 'prod is waiting' }).waitFor();
  await press(vscode.page, 'Enter');
  expect(await leftOf(await shownRun().inputValue())).toEqual(['Deploy to PRODUCTION?']);
});

test('a double click on Run or Rerun starts one run, and deleting the run on show is no error', async () => {
  async function runsAre(amount) {
    await expect.poll(async () => (await app.runs({ workflowId: 'tiny' })).length).toBeGreaterThanOrEqual(amount);
    await pause();
    expect(await app.runs({ workflowId: 'tiny' })).toHaveLength(amount);
  }
  await row('Workflows', 'tiny').hover();
  await doubleClick(row('Workflows', 'tiny').getByRole('button', { name: 'Run Workflow' }));
  await nodeIs('nap', 'completed');
  await runsAre(1);
  await clickTwice(button('Run'));
  await runsAre(2);
  await doubleClick(button('Rerun'));
  await vscode.quickPickItem('Start Rerun').waitFor();
  await doubleClick(vscode.quickPickItem('Start Rerun'));
  await runsAre(3);

  const [{ runId }] = await app.runs({ workflowId: 'tiny' });
  await expect.poll(() => shownRun().inputValue()).toBe(runId);
  await app.deleteRun(runId);
  await expect.poll(() => shownRun().inputValue()).toBe('');
  expect(await canvas().getByRole('alert').count()).toBe(0);
});

test('the canvas stays on a half-filled approval or an old run, and offers the new one', async () => {
  await row('Workflows', 'noted').click();
  await canvas().locator('[data-step="gate"]').waitFor();
  const first = await run('noted');
  await typeInto(canvas().getByLabel('note'), 'half');
  const second = await run('noted');
  await button('Show the newer run').waitFor();
  await look('clicks-newer-dark');
  // The step that waits stays in view as the graph loses its room.
  await vscode.page.setViewportSize({ ...VIEWPORT, height: 560 });
  await pause();
  await expect.poll(() => isInView(vscode.node('gate').locator('strong'))).toBe(true);
  await vscode.page.setViewportSize(VIEWPORT);
  await readFirst(button('Approve'));
  await button('Approve').click();
  await nodeIs('gate', 'completed');
  expect((await app.settled(first)).steps.gate.output.data).toEqual({ note: 'half' });
  await button('Show the newer run').click();
  await nodeIs('gate', 'suspended');
  expect(await shownRun().inputValue()).toBe(second);

  await chooseOption(shownRun(), /Completed/);
  const third = await run('noted');
  await button('Show the newer run').waitFor();
  expect(await shownRun().inputValue()).toBe(first);
  for (const runId of [second, third]) await app.cancel(runId);
});

test('after a trial, the run that was tried is rerun, and a bad pin is refused as it is saved', async () => {
  await vscode.setTheme('light');
  const staging = await run('push', { env: 'staging' });
  await run('push', { env: 'prod' });
  ws.write('mended', '');
  await row('Workflows', 'push').click();
  await canvas().locator('[data-step="build"]').waitFor();
  await chooseOption(shownRun(), 2);
  await button('Show the step').click();
  await button('Try This Step').click();
  await button('Rerun the failed run').click();
  await vscode.page.getByText(`Rerun push: run ${staging.slice(0, 8)}`).waitFor();
  await vscode.quickPickItem('Start Rerun').getByText('env=staging').waitFor();
  await vscode.screenshot('clicks-plan-light');
  await vscode.quickPickItem('Start Rerun').click();
  await nodeIs('ship', 'completed');
  expect(ws.read('ran')).toBe('build staging\nbuild staging\nship staging\n');

  await vscode.choose('Edit Pinned Output', 'push', 'build');
  await vscode.page.locator('.monaco-editor .view-line').getByText('"stdout"').click();
  await press(vscode.page, 'Control+a');
  await enterAtOnce(vscode.page, '{"stdot": "mine"}');
  await press(vscode.page, 'Control+s');
  await vscode.notification('has no output "stdot"').waitFor();
  expect(await app.pins('push')).toEqual({});
});

test('a problem leaves the panel when it is fixed, or with its file, step or workflow', async () => {
  const problem = (text) => vscode.page.locator('.markers-panel').getByText(text);
  const leaves = (text) => problem(text).waitFor({ state: 'hidden' });
  await run('lint', { changedFile: 'c.md' });
  await vscode.runCommand('Problems: Focus on Problems View');
  for (const fruit of ['apple', 'pear', 'plum', 'fig']) await problem(`bad ${fruit}`).waitFor();
  ws.write('d.txt', 'good fig\n');
  await run('lint', { changedFile: 'e.md' });
  await leaves('bad fig');
  rmSync(ws.path('a.txt'));
  await leaves('bad apple');
  await problem('bad plum').waitFor();
  ws.define('lint', { ...WORKFLOWS.lint, steps: [WORKFLOWS.lint.steps[0]] });
  await leaves('bad plum');
  await problem('bad pear').waitFor();
  rmSync(ws.path('.opencode/workflows/lint.yaml'));
  await leaves('bad pear');
});
