import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { chooseOption, typeInto } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const SMALL = `inputs:
  who: string
steps:
  - id: one
    type: shell
    command: echo {{inputs.who}}
    colour: red
  - id: two
    type: agent
    prompt: Hello
`;

const ws = workspace({}, {}, afterAll);
ws.define('small', SMALL);
ws.define('filed', [
  { id: 'list', type: 'shell', command: 'ls' },
  { id: 'ask', type: 'agent', after: [], promptFile: 'prompts/ask.md' },
]);
ws.write('.opencode/workflows/prompts/ask.md', '# Task\n\nSort these files by their use:\n\n{{steps.list.stdout}}\n');
ws.write('.opencode/workflows/prompts/other.md', 'Other');
const vscode = editorForFile({ workspace: ws.root });
const { inspect, inspector, open } = vscode;

const fileOf = (id) => ws.path(`.opencode/workflows/${id}.yaml`);
const role = (kind, name) => inspector().getByRole(kind, { name, exact: true });
const enter = (box, text) => typeInto(box, text, 'Control+Enter');

function saved(id) {
  return expect.poll(async () => {
    await vscode.page.keyboard.press('Control+s');
    return parse(await readFile(fileOf(id), 'utf8'));
  });
}

beforeAll(() => vscode.openViewContainer('Baton'));

test('templates complete, a refused draft is kept, and the workflow gets inputs and triggers', async () => {
  const { keyboard } = vscode.page;
  await open('small');
  await inspect('two');
  await typeInto(role('textbox', 'Prompt'), 'Greet ');
  await keyboard.type('{{inputs.w');
  await keyboard.press('Enter');
  await keyboard.type(' {{steps.one.std');
  await inspector()
    .getByRole('option', { name: /stdout/ })
    .waitFor();
  await vscode.screenshot('inspector-completion');
  await inspector()
    .getByRole('option', { name: /stdout/ })
    .click();
  await inspect('one');
  await inspector().getByText('colour: red').waitFor();
  await enter(role('textbox', 'Timeout'), 'soon');
  await inspect('#start');
  await enter(role('textbox', 'Input name'), 'person');
  await role('group', 'Input person').getByRole('checkbox').click();
  await enter(role('textbox', 'Default'), '12');
  await role('button', 'Schedule').click();
  await chooseOption(role('combobox', 'Repeats'), 'weekly');
  await chooseOption(role('combobox', 'Day'), 'friday');
  await role('button', 'Webhook').click();
  await saved('small').toEqual({
    inputs: { person: { type: 'string', default: '12' } },
    secrets: ['person'],
    trigger: { schedule: { type: 'weekly', at: '09:00', day: 'friday' } },
    triggers: [{ webhook: true }],
    steps: [
      { id: 'one', type: 'shell', command: 'echo {{inputs.person}}', colour: 'red' },
      { id: 'two', type: 'agent', prompt: 'Greet {{inputs.person}} {{steps.one.stdout}}' },
    ],
  });
  await vscode.setTheme('light');
  await role('textbox', 'Input name').scrollIntoViewIfNeeded();
  await vscode.screenshot('inspector-workflow');
  await inspect('one');
  await inspector().getByText('It must be a number of milliseconds').waitFor();
  expect(await role('textbox', 'Timeout').inputValue()).toBe('soon');
  await vscode.setTheme('high-contrast');
  await role('textbox', 'Timeout').scrollIntoViewIfNeeded();
  await vscode.screenshot('inspector-step');
});

test('a draft outlasts a change of the text and follows its step, whose type can change', async () => {
  await inspect('two');
  await typeInto(role('textbox', 'Prompt'), 'Still typing');
  await vscode.page.locator('.tab.dirty').waitFor();
  ws.define('small', SMALL.replace('steps:\n', 'steps:\n  - { id: zero, type: wait, durationMs: 1 }\n'));
  await vscode.button('Keep mine').click();
  await vscode.webview().locator('[data-step="zero"]').waitFor();
  await saved('small').toMatchObject({ steps: [{ id: 'zero' }, { id: 'one' }, { id: 'two', prompt: 'Still typing' }] });

  await chooseOption(role('combobox', 'Type'), 'Shell');
  await typeInto(role('textbox', 'Environment: new name'), 'A');
  await vscode.page.keyboard.press('Tab');
  await vscode.page.keyboard.type('on');
  await enter(role('textbox', 'Environment: name 1'), 'MODE');
  await chooseOption(role('combobox', 'Wait for a step'), 'zero');
  await role('textbox', 'Environment: MODE').click();
  const two = { id: 'two', type: 'shell', prompt: 'Still typing', env: { MODE: 'on' }, after: ['one', 'zero'] };
  await saved('small').toHaveProperty('steps.2', two);
  await vscode.setTheme('dark');
  await vscode.screenshot('inspector-rows');
});

test('a prompt file is shown, opened, completed and checked, and holds back a rename', async () => {
  const { page } = vscode;
  const suggested = (name) => page.locator('.suggest-widget .monaco-list-row').filter({ hasText: name });
  await vscode.closeEditors();
  await open('filed');
  await vscode.edge('list', 'ask').waitFor({ state: 'attached' });
  await inspect('list');
  await enter(role('textbox', 'ID'), 'files');
  await inspector().getByText('prompts/ask.md has {{steps.list.stdout}}').waitFor();
  await page.keyboard.press('Escape');
  await inspect('#start');
  await enter(role('group', 'Defaults').getByRole('textbox', { name: 'Timeout' }), '9000');
  await saved('filed').toMatchObject({ defaults: { timeout: 9000 }, steps: [{ id: 'list' }, {}] });
  await vscode.screenshot('inspector-defaults');
  await inspect('ask');
  await role('region', 'The text of prompts/ask.md').getByText('{{steps.list.stdout}}').waitFor();
  await vscode.look('inspector-prompt-file');

  await role('button', 'Edit the Prompt').click();
  await page.locator('.view-line').getByText('Sort').click();
  await page.keyboard.press('Control+End');
  await page.keyboard.type('{{steps.');
  await suggested('list').waitFor();
  await page.keyboard.type('lost.stdout}}');
  await page.locator('.squiggly-error').first().waitFor();
  await page.keyboard.press('Control+s');
  await vscode.webview().getByText('There is no step "lost"').first().waitFor();
  await vscode.setTheme('light');
  await vscode.screenshot('inspector-prompt-problem');

  await vscode.closeEditors();
  await vscode.inline(vscode.row('Workflows', 'filed'), 'Open as Text');
  await page.locator('.view-line .detected-link').first().click();
  await page.keyboard.press('End');
  for (let left = 'ask.md'.length; left > 0; left--) await page.keyboard.press('Backspace');
  await page.keyboard.press('Control+Space');
  await suggested('prompts/other.md').waitFor();
});
