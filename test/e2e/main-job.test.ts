import { mkdirSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { offlineOpenCode } from '../support/opencode.ts';
import { chooseOption, drag, typeInto } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const FILE = '.opencode/workflows/release.yaml';
const RELEASE = `# Ships a version.
name: Release
inputs:
  version: { type: string, default: '1.10' }

steps:
  - id: build # holds until the test lets it go
    type: shell
    command: |
      echo "building {{inputs.version}}" | tee -a ledger
      until [ -e go ]; do sleep 0.1; done
      echo "built it"
  - id: review
    type: agent
    prompt: Review version {{inputs.version}}
  - id: gate
    type: suspend
    message: '{{steps.review.response}}'
  - id: ship
    type: shell
    command: echo shipped >> ledger
`;

const FORM = `inputs:
  copies: integer
  target: { enum: [staging, live], default: live }
  dry: boolean
  token: string
secrets: [token]
steps:
  - id: gate
    type: suspend
    message: See [this](command:workbench.action.closeWindow)
    resumeSchema: { approved: boolean, comment: string }
  - id: save
    type: shell
    command: echo {{inputs.copies}} {{inputs.target}} {{inputs.dry}} {{inputs.token}} {{steps.gate.data.comment}} > answers
`;

const FILES = {
  release: RELEASE,
  form: FORM,
  fragile: 'steps:\n  - { id: boom, type: shell, command: exit 3 }\n',
  broken: 'steps:\n  - id: a\n    type: shel\n    command: touch ran\n',
  slow: 'steps:\n  - { id: hold, type: shell, command: "echo try >> tries; sleep 600" }\n  - { id: next, type: shell, command: touch next }\n',
};

const ws = workspace({}, {}, afterAll);
for (const [id, text] of Object.entries(FILES)) ws.define(id, text);
const stranger = workspace({ 'package.json': '{ "scripts": { "test": "echo passed" } }' }, {}, afterAll);
mkdirSync(stranger.path('.opencode/workflows'), { recursive: true });
const opencode = await offlineOpenCode();
afterAll(() => opencode.close());
opencode.model.on('Review version 1.10', 'The model says ship it.');
const vscode = editorForFile({ workspace: ws.root, env: opencode.env, trustPrompt: true });
const { node, nodeIs, row, inline, closeEditors } = vscode;

const read = (file) => readFile(ws.path(file), 'utf8').catch(() => '');

async function type(prompt, text) {
  await vscode.page.locator('.quick-input-message').getByText(prompt).waitFor();
  await vscode.enterInQuickInput(text);
  await vscode.page.keyboard.press('Enter');
}

async function acceptVersion() {
  const version = vscode.webview().getByRole('dialog', { name: 'Run Release' }).getByLabel('version');
  expect(await version.inputValue()).toBe('1.10');
  await version.click();
  await vscode.page.keyboard.press('Enter');
}

async function savedAs(text) {
  async function save() {
    await vscode.page.keyboard.press('Control+s');
    return read(FILE);
  }
  await expect.poll(save, { interval: 500 }).toEqual(text);
}

/** With no canvas in view, questions come as notifications. */
async function reload() {
  await closeEditors();
  await vscode.reloadWindow();
  await vscode.openViewContainer('Baton');
}

beforeAll(async () => {
  await vscode.answerTrust(true);
  await vscode.openViewContainer('Baton');
});

test('a workflow is edited on the canvas, run, watched, and approved after a reload', async () => {
  await vscode.page.getByText('No runs yet').waitFor();
  await row('Workflows', 'Release').click();
  await node('ship').waitFor();

  const canvas = vscode.webview();
  const edges = () => canvas.locator('.react-flow__edge').count();
  await canvas.getByRole('button', { name: 'Add step', exact: true }).click();
  await canvas.getByRole('listbox').getByRole('option', { name: 'Shell' }).click();
  await typeInto(canvas.getByLabel('Command', { exact: true }), 'echo told >> ledger', 'Control+Enter');
  await savedAs(expect.stringContaining('echo told'));
  const added = await read(FILE);
  expect(added.replace(RELEASE, '')).toMatch(
    /^ {2}- id: shell\n {4}type: shell\n {4}command: '?echo told >> ledger'?\n$/,
  );

  const before = await edges();
  await drag(node('gate').locator('.source'), node('shell').locator('.target'));
  await expect.poll(edges).toBe(before + 1);
  await savedAs(expect.stringMatching(/after: \[(ship, gate|gate, ship)\]/));
  expect((await read(FILE)).replace(/ +after:.*\n/, '')).toBe(added);
  await vscode.page.keyboard.press('Control+z');
  await expect.poll(edges).toBe(before);
  await savedAs(added);

  await canvas.getByRole('button', { name: 'Run', exact: true }).click();
  await acceptVersion();
  await nodeIs('build', 'running');
  await node('build').click();
  await canvas.getByText(/^building 1.10\s*$/).waitFor();
  ws.write('go', '');
  await nodeIs('build', 'completed');

  await nodeIs('gate', 'suspended');
  await canvas.getByRole('region', { name: 'gate is waiting for you' }).getByText('The model says ship it.').waitFor();
  await vscode.screenshot('main-job-waiting');

  await reload();
  await vscode.answerToast('The model says ship it.', 'Approve');
  await row('Runs', /release.*Completed/).click();
  await nodeIs('shell', 'completed');
  expect(await read('ledger')).toBe('building 1.10\nshipped\ntold\n');
  expect(opencode.model.requests('Review version 1.10')).toHaveLength(1);

  await inline(row('Workflows', 'Release'), 'Run Workflow');
  await acceptVersion();
  await inline(row('Runs', /^gate.*ship it/), 'Reject');
  await row('Runs', /release.*Cancelled/).waitFor();
  expect(await read('ledger')).toBe('building 1.10\nshipped\ntold\nbuilding 1.10\n');

  await rm(ws.path('go'));
  await vscode.runCommand('Baton: Run Workflow');
  await vscode.quickPickItem('Release').click();
  await acceptVersion();
  await nodeIs('build', 'running');
  await vscode.runCommand('Baton: Cancel Run');
  await vscode.quickPickItem('release').click();
  await nodeIs('build', 'cancelled');

  await inline(row('Workflows', 'fragile'), 'Run Workflow');
  await nodeIs('boom', 'failed');
  await row('Runs', /fragile.*Failed/).waitFor();
});

test("inputs and an approval's fields are asked for by type, and a message stays text", async () => {
  await inline(row('Workflows', 'form'), 'Run Workflow');
  const form = vscode.webview().getByRole('dialog', { name: 'Run form' });
  await typeInto(form.getByLabel('copies'), '3');
  await chooseOption(form.getByLabel('target'), 'staging');
  await typeInto(form.getByLabel('token'), 'hunter2-hunter2', 'Enter');

  await nodeIs('gate', 'suspended');
  await reload();
  const notice = vscode.notification('form: See');
  await notice.waitFor();
  expect(await notice.locator('.notification-list-item-message a').count()).toBe(0);
  await vscode.answerToast('form: See', 'Approve');
  await typeInto(vscode.inbox().getByLabel('comment'), 'fine', 'Enter');
  await expect.poll(() => read('answers')).toBe('3 staging false hunter2-hunter2 fine\n');
  await vscode.runCommand('View: Toggle Panel Visibility');
});

test('a step that a reload interrupts asks before it runs again', async () => {
  await inline(row('Workflows', 'slow'), 'Run Workflow');
  await expect.poll(() => read('tries')).toBe('try\n');
  await reload();
  const notice = vscode.notification('slow:');
  await notice.getByRole('button', { name: 'Run Again' }).waitFor();
  await vscode.screenshot('main-job-interrupted');
  await vscode.page.locator('.statusbar').getByText('1 waiting').click();
  await vscode
    .inbox()
    .getByRole('region', { name: 'slow › hold, Interrupted' })
    .getByRole('button', { name: 'Skip' })
    .click();
  await vscode.runCommand('View: Toggle Panel Visibility');
  await row('Runs', /slow.*Completed/).waitFor();
  expect(await read('tries')).toBe('try\n');
  expect(ws.exists('next')).toBe(true);
});

test('an invalid file shows its problems with their place, and does not run', async () => {
  await row('Workflows', /3:11.*shel/).click();
  await vscode.page.locator('.statusbar').getByText('Ln 3, Col 15').waitFor();
  await vscode.page.locator('.editor-actions').getByRole('button', { name: 'Run Workflow' }).click();
  await vscode
    .notification(/cannot run.*broken.yaml:3:11/)
    .getByRole('button', { name: 'Show Problems' })
    .click();
  await vscode.page.locator('.markers-panel').getByText('[Ln 3, Col 11]').waitFor();
  await vscode.screenshot('main-job-invalid');
  expect(ws.exists('ran')).toBe(false);
});

test('an untrusted workspace makes and shows workflows, and runs them only once it is trusted', async () => {
  await vscode.openFolder(stranger.root);
  await vscode.answerTrust(false);
  await vscode.openViewContainer('Baton');
  await vscode.page.getByText('but nothing runs').waitFor();
  await vscode.page.locator('.welcome-view-content').getByRole('button', { name: 'New Workflow' }).click();
  await vscode.quickPickItem('Checks in parallel').click();
  await type('The name to run it by', 'first');
  await node('lint').waitFor();

  stranger.define('sum', { instructions: 'Sum up.' });
  await vscode.runCommand('Baton: Show Playbooks');
  await vscode.canvas().getByRole('article').getByText('Restricted', { exact: true }).waitFor();
  await vscode.runCommand('View: Close Editor');
  await node('lint').waitFor();

  await vscode.runCommand('Baton: Run Workflow');
  const refusal = vscode.notification('Baton runs nothing in Restricted Mode');
  await refusal.waitFor();
  await vscode.screenshot('main-job-untrusted');
  await refusal.getByRole('button', { name: 'Manage Workspace Trust' }).click();
  await vscode.page
    .locator('.workspace-trust-editor')
    .getByRole('button', { name: /^Trust/ })
    .first()
    .click();
  await vscode.page.getByText('No runs yet').waitFor();
  await vscode.page
    .locator('.monaco-modal-editor-block')
    .getByRole('button', { name: /^Close/ })
    .first()
    .click();
  await inline(row('Workflows', 'first'), 'Run Workflow');
  await row('Runs', /first.*Completed/).waitFor();
});
