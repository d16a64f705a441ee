import { execFileSync } from 'node:child_process';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sh } from '../support/steps.ts';
import { typeInto } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const MESSAGE = `Ship <b>1.10</b>?\n${'The notes go on. '.repeat(12)}The end.`;
const FORM = {
  inputs: { copies: { type: 'integer', description: 'How many to print' }, dry: 'boolean', token: 'string' },
  secrets: ['token'],
  steps: [sh('save', 'echo {{inputs.copies}} {{inputs.dry}} {{inputs.token}} >> answers')],
};
const SOURCES = ['file', 'selection', 'diagnostics', 'stagedDiff'];

const ws = workspace({ 'data.json': '{ "word": oops }\n' }, {}, afterAll);
ws.define('form', FORM);
ws.define('plain', [{ id: 'gate', type: 'suspend', message: 'Go on?' }]);
ws.define('release', [
  sh('edit', 'echo new > notes.txt'),
  {
    id: 'gate',
    type: 'suspend',
    message: MESSAGE,
    resumeSchema: {
      type: 'object',
      properties: { share: { type: 'integer', maximum: 100 }, comment: { type: 'string' } },
      required: ['share'],
    },
  },
]);
ws.define('explain', {
  inputs: Object.fromEntries(SOURCES.map((from) => [from, { type: 'string', from }])),
  steps: [{ id: 'nap', type: 'wait', durationMs: 0 }],
});
for (const args of ['init -q', 'add data.json']) execFileSync('git', args.split(' '), { cwd: ws.root, env: ws.env });
let app;
const vscode = editorForFile({
  workspace: ws.root,
  viewport: { width: 1400, height: 1300 },
  settings: { 'window.dialogStyle': 'custom' },
});
const { choose, look } = vscode;

const read = (file) => (ws.exists(file) ? ws.read(file) : '');
const run = async (workflow) => app.settled(await app.start({ workflow, source: 'cli' }));
const card = (name) => vscode.inbox().getByRole('region', { name });
const form = () => vscode.webview().getByRole('dialog');
const status = () => vscode.page.locator('.statusbar-item').filter({ hasText: /\d waiting/ });
const badge = () => vscode.page.locator('.activitybar .badge[aria-label^="Baton"] .badge-content');
const tabBadge = () => vscode.page.locator('.part.panel .badge[aria-label^="Inbox"] .badge-content');
const latest = async (workflowId) => {
  const [last] = await app.runs({ workflowId, limit: 1 });
  return last && app.run(last.runId);
};

async function runFromMenu(target) {
  await target.click({ button: 'right' });
  const item = vscode.page.getByRole('menuitem', { name: 'Run Workflow…' });
  await item.hover();
  await vscode.page.keyboard.press('Enter');
  await vscode.quickPickItem('explain').click();
}

beforeAll(async () => {
  app = await ws.open({ env: vscode.env });
});

test('the context menus run a workflow on a file, with inputs from the editor', async () => {
  // The menus are there once the extension has started.
  await vscode.openViewContainer('Baton');
  await vscode.treeItem('explain').waitFor();
  await vscode.openViewContainer('Explorer');
  await runFromMenu(vscode.treeItem('data.json').first());
  await form().getByText('No text is selected in the editor.').waitFor();
  expect(await form().getByLabel('file', { exact: true }).inputValue()).toBe('data.json');
  await look('inbox-form-sources');
  await form().getByRole('button', { name: 'Cancel' }).click();

  await vscode.openFile('data.json');
  await vscode.page.locator('.squiggly-error').first().waitFor();
  await vscode.page.keyboard.press('Control+a');
  await runFromMenu(vscode.page.locator('.view-line').getByText('"word"'));
  await expect
    .poll(async () => (await latest('explain'))?.inputs)
    .toEqual({
      file: 'data.json',
      selection: ws.read('data.json'),
      diagnostics: expect.stringMatching(/^data\.json:1:11: error: /),
      stagedDiff: expect.stringContaining('+{ "word": oops }'),
    });
  await vscode.page.locator('.tab.active').getByText('explain.yaml').waitFor();
  await vscode.runCommand('View: Close All Editors');
});

test('what waits is counted before the Inbox is opened, and is answered there', async () => {
  const release = await run('release');
  await status().getByText('1 waiting').waitFor();
  await badge().getByText('1').waitFor();
  await vscode.notification('release: Ship').waitFor();
  await status().click();
  await vscode.notification('release: Ship').waitFor({ state: 'hidden', timeout: 8000 });
  const gate = card('release › gate');
  expect(await gate.locator('p').textContent()).toBe(MESSAGE);
  await gate.getByRole('button', { name: 'Review Changes' }).click();
  await vscode.page.locator('.multiDiffEditor').getByText('notes.txt').waitFor();
  await gate.getByRole('button', { name: 'Approve' }).click();
  await gate.getByText('This is required.').waitFor();
  await typeInto(gate.getByLabel('comment'), 'a draft');

  const plain = await run('plain');
  await badge().getByText('2').waitFor();
  await tabBadge().getByText('2').waitFor();
  await card('plain › gate').getByRole('button', { name: 'Show Run' }).click();
  await vscode.webview().getByRole('region', { name: 'gate is waiting for you' }).first().waitFor();
  for (const place of [card('plain › gate'), vscode.webview()])
    expect(await place.getByRole('button', { name: 'Review Changes' }).count()).toBe(0);
  await gate.getByRole('button', { name: 'Show Run' }).click();
  await vscode.page.locator('.tab.active').getByText('release.yaml').waitFor();
  await typeInto(gate.getByLabel('share'), '120', 'Enter');
  await gate.locator('.entry').filter({ hasText: 'share' }).getByText(/100/).waitFor();
  await vscode.webview().getByRole('button', { name: 'Review Changes' }).first().waitFor();
  await look('inbox-dark', vscode.inbox());
  await vscode.setTheme('light');
  await vscode.inbox().locator('body.vscode-light').waitFor();
  await look('inbox-light', vscode.inbox());

  expect(await vscode.notification('Go on?').count()).toBe(0);
  await card('plain › gate').getByRole('button', { name: 'Reject' }).click();
  await status().getByText('1 waiting').waitFor();
  expect((await app.run(plain.runId)).status).toBe('cancelled');
  await typeInto(gate.getByLabel('share'), '20', 'Enter');
  await vscode.inbox().getByText('Nothing waits for you.').waitFor();
  expect((await app.settled(release.runId)).steps.gate.output.data).toMatchObject({ share: 20, comment: 'a draft' });
  await status().waitFor({ state: 'hidden' });
  await badge().waitFor({ state: 'hidden' });
  await tabBadge().waitFor({ state: 'hidden' });
});

test('the form of inputs marks a wrong value, and remembers all but secrets', async () => {
  await vscode.runCommand('View: Close All Editors');
  await choose('Run Workflow', 'form');
  await typeInto(form().getByLabel('copies'), '2.5');
  await form().getByLabel('dry').click();
  await typeInto(form().getByLabel('token'), 'hunter2-hunter2', 'Enter');
  await form().getByText('must be a whole number').waitFor();
  await look('inbox-form-light');
  await typeInto(form().getByLabel('copies'), '3');
  await form().getByRole('button', { name: 'Run' }).click();
  await expect.poll(() => read('answers')).toBe('3 true hunter2-hunter2\n');
  await form().waitFor({ state: 'detached' });

  await vscode.setTheme('dark');
  await choose('Run Workflow', 'form');
  expect(await form().getByLabel('copies').inputValue()).toBe('3');
  expect(await form().getByLabel('dry').isChecked()).toBe(true);
  expect(await form().getByLabel('token').inputValue()).toBe('');
  expect(await form().getByLabel('token').getAttribute('type')).toBe('password');
  await look('inbox-form-dark');
  await form().getByRole('button', { name: 'Cancel' }).click();
});

test('a rerun asks in the form for a new input only, and passes over a pin whose step is gone', async () => {
  await app.pin('form', 'save', { stdout: 'old' });
  const steps = [sh('greet', 'echo {{inputs.copies}} {{inputs.who}} > greeting')];
  ws.define('form', { ...FORM, inputs: { ...FORM.inputs, who: 'string' }, steps });
  await choose('Rerun…', 'form');
  await typeInto(form().getByLabel('who'), 'Ada');
  expect(await form().getByLabel('copies').count()).toBe(0);
  await form().getByRole('button', { name: 'Continue' }).click();
  await vscode.quickPickItem('Start Rerun').click();
  await expect.poll(() => read('greeting')).toBe('3 Ada\n');
  await form().waitFor({ state: 'detached' });
});

test('a question names the files that have changed since, and another branch needs a second yes', async () => {
  const git = (...args) => execFileSync('git', args, { cwd: ws.root, env: ws.env });
  git('switch', '-qc', 'release');
  const { runId } = await run('plain');
  await vscode.runCommand('View: Close All Editors');
  await vscode.runCommand('Baton: Show Inbox');
  const item = card(new RegExp(runId));
  await item.waitFor();
  ws.write('data.json', '{}\n');
  ws.write('src/server/routes.ts', '');
  git('switch', '-qc', 'hotfix');
  await item.hover();
  await item.getByText('from "release" to "hotfix"').waitFor();
  await item.getByText('src/server/routes.ts').waitFor();
  await item.getByRole('button', { name: 'Approve' }).click();
  await vscode.dialog.getByText('from "release" to "hotfix"').waitFor();
  await vscode.dialog.getByRole('button', { name: 'Cancel' }).click();
  await item.getByText('Not answered').waitFor();
  await item.getByRole('button', { name: 'Show Run' }).click();
  const onCanvas = vscode.webview().getByRole('region', { name: /is waiting for you/ });
  await onCanvas.getByText('2 files have changed').waitFor();
  await look('inbox-changed-dark');
  await vscode.setTheme('light');
  await look('inbox-changed-light');
  await onCanvas.getByRole('button', { name: 'Approve' }).click();
  await vscode.dialog.getByRole('button', { name: 'Go On Anyway' }).click();
  await expect.poll(async () => (await app.run(runId)).status).toBe('completed');
});
