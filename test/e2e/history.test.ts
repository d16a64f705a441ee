import { afterAll, beforeAll, expect, test } from 'vitest';
import { addDays, dayOf } from '../../src/model/history/days.ts';
import { commitAll } from '../support/git.ts';
import { backdate, sql } from '../support/sql.ts';
import { sh } from '../support/steps.ts';
import { chooseOption, press, type } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const SECRET = 'hunter2-hunter2';
const ws = workspace({ 'a.txt': '' }, {}, afterAll);
const triage = (env) => ({
  inputs: { env: { default: env }, token: { default: '' }, payload: { default: {} } },
  secrets: ['token'],
  steps: [sh('label', 'true'), sh('reply', 'test {{inputs.env}} != broken')],
});
ws.define('triage', triage('staging'));
ws.define('tick', [{ id: 'idle', type: 'wait', durationMs: 0 }]);
const git = commitAll(ws);
git('checkout', '-q', '-b', 'fix/login');
const commit = git('rev-parse', 'HEAD').trim();

const vscode = editorForFile({ workspace: ws.env.HOME });
const { canvas, row, button, look } = vscode;
const picks = () => vscode.page.locator('.quick-input-list .monaco-list-row');
/** VS Code reuses rows, so a line may end in hidden text of an earlier list. */
const picked = async () => (await picks().allTextContents()).join('\n');
const daysAgo = (days) => addDays(dayOf(Date.now()), -days);
let app, oldest;

const run = async (workflow, inputs) => app.settled(await app.start({ workflow, inputs, source: 'webhook' }));

/** Real agents' spending is counted in test/history/cost.test.ts. */
function spend({ runId }, spending) {
  const text = `UPDATE baton_batches SET body = json_insert(body, '$[#]', json(?))
                WHERE id = (SELECT n << 32 | 1 FROM baton_runs WHERE id = ?)`;
  sql(ws, text, JSON.stringify({ type: 'spent', key: 'main/label', ...spending }), runId);
}

beforeAll(async () => {
  app = await ws.open({ env: vscode.env });
  oldest = await run('triage', { token: SECRET, payload: { issue: { number: 42, title: 'Login <b>fails</b>' } } });
  spend(oldest, { tokens: 90_000, cost: 2.5, model: 'acme/large' });
  backdate(ws, oldest, 20);
  for (const days of [12, 9, 5, 3, 2]) {
    const each = await run('triage', { env: days === 3 ? 'broken' : `qa${days}` });
    spend(each, { tokens: 30_000, cost: days / 10, model: 'acme/small' });
    backdate(ws, each, days);
  }
  for (let count = 0; count < 200; count++) await run('tick');
  ws.define('triage', triage('prod'));
  git('checkout', '-q', '-b', 'later');
  await vscode.openFolder(ws.root);
  await vscode.openViewContainer('Baton');
});

test('the palette searches the whole history by date, id, input and text', async () => {
  await vscode.runCommand('Baton: Search Runs…');
  await vscode.page.getByText('Search by text, input=value, date or id').waitFor();
  for (const [query, found] of [
    [daysAgo(9), /^triageenv=qa9 .*$/],
    [oldest.runId, /^triageLogin.*$/],
    ['env=qa', /^.*qa2.*\n.*qa5.*\n.*qa9.*\n.*qa12.*$/],
    ['tick', /^tick/],
  ]) {
    await vscode.enterInQuickInput(query);
    await expect.poll(picked).toMatch(found);
  }
  await vscode.enterInQuickInput(SECRET);
  await vscode.page.getByText('No run matches.').waitFor();
  await vscode.enterInQuickInput('since:May');
  await vscode.page.getByText('"since:" needs a date').waitFor();
  await press(vscode.page, 'ControlOrMeta+a');
  await type(vscode.page, 'login 42');
  await expect
    .poll(picked)
    .toMatch(/^triageLogin <b>fails<\/b>, number=42 · Completed .* fix\/login at \w{7} · \w{8}.*$/);
  await vscode.screenshot('history-search');
  await press(vscode.page, 'Enter');
});

test('an old run shows its own inputs and defaults, masked, with its branch and commit', async () => {
  const inspector = vscode.inspector;
  await canvas().locator('.box.start').getByText('env=staging, token=***').waitFor();
  await canvas().getByText('The file has changed since.').waitFor();
  await vscode.inspect('#start');
  for (const name of ['payload:', 'issue:']) await inspector().getByRole('treeitem', { name }).click();
  await inspector().getByRole('treeitem', { name: 'Login <b>fails</b>' }).click();
  await button('Copy template').click();
  const copied = () => vscode.page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(copied).toBe('{{inputs.payload.issue.title}}');
  await button('Copy value').click();
  await expect.poll(copied).toBe('Login <b>fails</b>');
  expect(await inspector().textContent()).toContain(`Branchfix/loginCommit${commit.slice(0, 12)}`);
  expect(await canvas().locator('body').textContent()).not.toContain(SECRET);
  await look('history-inputs-dark');
  await inspector().getByRole('tab', { name: 'Settings' }).click();
  const env = inspector().getByRole('group', { name: 'Input env' });
  expect(await env.getByLabel('Default').inputValue()).toBe('staging');
  await vscode.closeEditors();
});

test('the Cost page charts each figure, follows new runs, and leads to the runs of a day', async () => {
  const rowsBy = (by) =>
    canvas()
      .getByRole('region', { name: `By ${by}` })
      .locator('tbody tr');
  const total = (name) => canvas().getByRole('radio', { name });
  await vscode.runCommand('Baton: Show Cost');
  await total('Cost $5.60').waitFor();
  expect(await rowsBy('model').allTextContents()).toEqual([
    expect.stringMatching(/^acme\/small\$3\.10150,000/),
    expect.stringMatching(/^acme\/large\$2\.5090,000/),
  ]);
  const columns = canvas().getByRole('toolbar').getByRole('button');
  const heightOf = async (days) =>
    (
      await columns
        .nth(29 - days)
        .locator('.bar')
        .boundingBox()
    ).height;
  expect((await heightOf(20)) / (await heightOf(5))).toBeCloseTo(5, 1);
  await look('history-cost-dark');

  await app.deleteRun(oldest.runId);
  await run('triage', { env: 'broken', payload: { id: 7 } });
  await total('Failures 2').click();
  await total('Cost $5.60').waitFor();
  expect(await rowsBy('step').first().textContent()).toMatch(/^triage › reply.*72$/);
  await chooseOption(canvas().getByRole('combobox', { name: 'Period' }), 'Last 7 days');
  await chooseOption(canvas().getByRole('combobox', { name: 'Workflow' }), 'triage');
  await total('Runs 4').waitFor();
  await vscode.setTheme('light');
  await look('history-cost-light');

  await total('Runs 4').click();
  await press(vscode.page, 'Tab', 'End', 'ArrowLeft', 'ArrowLeft', 'ArrowLeft', 'Enter');
  await expect.poll(picked).toMatch(/^triageenv=broken · Failed.*$/);
  await press(vscode.page, 'Escape');
  await vscode.closeEditors();
});

test('the tree names a run by its inputs, and opens into them', async () => {
  const expand = (text) => row('Runs', text).locator('.monaco-tl-twistie').click();
  await expand(/^triage: env=broken, id=7/);
  await expand(/^Inputsenv=broken/);
  await expand(/^payload/);
  await row('Runs', `later at ${commit.slice(0, 7)}`).waitFor();
  await row('Runs', /^id7/).click();
  await vscode.inspector().getByRole('treeitem', { name: 'broken' }).waitFor();
  await look('history-inputs-light');
});

test('runs that are ticked for deletion stay ticked through another search', async () => {
  await vscode.runCommand('Baton: Delete Run…');
  await vscode.page.getByPlaceholder('Which runs do you want to delete?').waitFor();
  for (const [index, env] of ['qa12', 'qa9'].entries()) {
    await vscode.enterInQuickInput(`env=${env}`);
    await expect.poll(() => picks().count()).toBe(index + 1);
    await picks().filter({ hasText: env }).click();
  }
  await vscode.page.getByRole('button', { name: 'OK', exact: true }).click();
  await vscode.dialog.filter({ hasText: 'Delete 2 runs?' }).getByRole('button', { name: 'Delete' }).click();
  await expect.poll(() => app.runs({ search: 'env=qa' })).toMatchObject([{ title: 'env=qa2' }, { title: 'env=qa5' }]);
});
