import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { chooseOption, drag, typeInto } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const PLAIN = [
  '\uFEFF# Keep this comment.',
  'steps:',
  '  - id: one # and this',
  '    type: shell',
  '    command: echo one',
  '  - id: two',
  '    type: shell',
  '    after: []',
  '    command: echo two',
  '',
].join('\r\n');

const RELEASE = `name: Release
description: Build, check and ship a version
steps:
  - id: build
    type: shell
    command: echo "<b>building</b>"; until [ -e go ]; do sleep 0.1; done; echo built
  - id: lint
    type: iterator
    items: [api, web]
    runSteps:
      - { id: check, type: shell, command: 'echo checked {{inputs.item}}' }
  - { id: docs, type: http, after: [build], url: 'http://127.0.0.1/docs', condition: '{{false}}' }
  - { id: gate, type: suspend, after: [lint, docs], message: Ship it? }
  - { id: ship, type: shell, command: 'echo {{steps.build.exitCode}}; echo no room >&2; exit 3', retry: { attempts: 2 } }
onFailure:
  - { id: report, type: file, action: write, path: failed.txt, content: '{{inputs.error.message}}' }
`;

const ws = workspace({}, {}, afterAll);
for (const [id, text] of Object.entries({ plain: PLAIN, release: RELEASE, empty: '' })) ws.define(id, text);
const vscode = editorForFile({ workspace: ws.root });
const { canvas, node, nodeIs, edge, button, open } = vscode;

const fileOf = (id) => ws.path(`.opencode/workflows/${id}.yaml`);
const field = (name) => canvas().getByRole('textbox', { name, exact: true });
const wire = (from, to) => drag(node(from).locator('> .source'), node(to));

async function savedAs(id, text) {
  await vscode.page.keyboard.press('Control+s');
  await expect.poll(() => readFile(fileOf(id), 'utf8')).toBe(text);
  // Until its save has ended, VS Code would take another program's write for its own.
  await vscode.page.locator('.tab.active.dirty').waitFor({ state: 'detached' });
}

beforeAll(() => vscode.openViewContainer('Baton'));

test('a run is followed live, through an approval and a reload, to its failure', async () => {
  await open('Release');
  await edge('build', 'ship').locator('[data-kind="template"]').waitFor({ state: 'attached' });
  await button('Run').click();
  await nodeIs('build', 'running');
  await canvas().getByRole('status').getByRole('img', { name: 'Running' }).waitFor();
  await node('build').click();
  await canvas().getByRole('log').getByText('<b>building</b>').waitFor();
  await vscode.screenshot('canvas-running');
  ws.write('go', '');
  await canvas().getByRole('log').getByText('built').waitFor();
  await nodeIs('docs', 'skipped');
  await nodeIs('gate', 'suspended');
  await node('lint/check').click();
  await chooseOption(canvas().getByRole('combobox', { name: 'Item' }), 0);
  await canvas().getByRole('log').getByText('checked api').waitFor();

  await vscode.reloadWindow();
  await canvas().getByRole('region', { name: 'gate is waiting' }).getByText('Ship it?').waitFor();
  await nodeIs('gate', 'suspended');
  await vscode.screenshot('canvas-waiting');
  await button('Approve').click();
  await nodeIs('ship', 'failed');
  await nodeIs('report', 'completed');
  await node('ship').click();
  await canvas().getByLabel('Error', { exact: true }).getByText('3').waitFor();
  await vscode.setTheme('light');
  await vscode.screenshot('canvas-failed');
});

test('edits change only their own lines, and can be undone and saved', async () => {
  await vscode.openViewContainer('Baton');
  await open('plain');
  await node('one').click();
  await typeInto(field('Command'), 'echo first');
  const edited = PLAIN.replace('echo one', 'echo first');
  await savedAs('plain', edited);

  await wire('one', 'two');
  await edge('one', 'two').waitFor({ state: 'attached' });
  await wire('two', 'one');
  await canvas().getByRole('alert').waitFor();
  await vscode.screenshot('canvas-editing');
  const wired = edited.replace('after: []', 'after: [one]');
  await savedAs('plain', wired);

  await typeInto(field('ID'), 'uno', 'Enter');
  await canvas().getByRole('heading', { name: 'uno' }).waitFor();
  await savedAs('plain', wired.replace('id: one', 'id: uno').replace('[one]', '[uno]'));
  await vscode.page.keyboard.press('Control+z');
  await node('one').waitFor();
  await savedAs('plain', wired);

  await node('two').click();
  await vscode.page.keyboard.press('Delete');
  await node('two').waitFor({ state: 'detached' });
  await savedAs('plain', wired.slice(0, wired.indexOf('  - id: two')));
});

test('an empty file gets its first step, and a broken text keeps the last graph', async () => {
  await open('empty');
  await button('Add the first step').click();
  await canvas().getByRole('listbox').getByRole('option', { name: 'Agent', exact: true }).waitFor();
  await vscode.screenshot('canvas-empty');
  await canvas().getByRole('listbox').getByRole('option', { name: 'Shell' }).click();
  await typeInto(field('Command'), 'echo hi');
  const text = 'steps:\n  - id: shell\n    type: shell\n    command: echo hi\n';
  await savedAs('empty', text);

  ws.define('empty', `${text}    command: again\n`);
  await canvas().getByRole('region', { name: 'Problems' }).getByText('Ln 5, Col 5').waitFor();
  await expect.poll(() => button('Add step').isDisabled()).toBe(true);
  expect(await node('shell').isVisible()).toBe(true);
  await vscode.setTheme('high-contrast');
  await vscode.screenshot('canvas-broken');
  expect(vscode.consoleLog.filter((line) => /violates.*Content Security Policy/.test(line))).toEqual([]);
});
