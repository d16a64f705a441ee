import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { wordsOf } from '../../src/model/steps/fields.ts';
import { fieldsOf, stepRecords } from '../../src/model/steps/registry.ts';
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
ws.define('every', stringify({ steps: Object.keys(stepRecords).map((type) => ({ id: type, type })) }));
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

/** Gives a field a value through its control, and says what the file should then hold. */
async function fillIn(row, field) {
  const boxes = row.getByRole('textbox');
  const word = wordsOf(field)?.at(-1);
  if (word) return chooseOption(row.getByRole('combobox'), word).then(() => word);
  if (field.type === 'boolean')
    return row
      .getByRole('checkbox')
      .click()
      .then(() => !field.default);
  if (field.editor === 'step-ids')
    return row
      .getByRole('button')
      .click()
      .then(() => []);
  await enter(boxes.first(), '7');
  if (field.properties) return { [Object.keys(field.properties)[0]]: 7 };
  if (field.type === 'array') return field.editor === 'json' ? [7] : ['7'];
  if (field.editor === 'answer') return { 7: 'string' };
  if (field.type === 'object') return enter(boxes.nth(1), 'x').then(() => ({ 7: 'x' }));
  return field.type === 'string' || field.editor === 'prose' ? '7' : 7;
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
  await keyboard.press('Home');
  await keyboard.type('x');
  await keyboard.press('Control+z');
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
  await inspector().getByText('This is not in the file yet.').waitFor();
  expect(await role('textbox', 'Timeout').inputValue()).toBe('soon');
  await vscode.setTheme('high-contrast');
  await role('textbox', 'Timeout').scrollIntoViewIfNeeded();
  await vscode.screenshot('inspector-step');
});

test('a draft outlasts a change of the text and follows its step, whose type can change', async () => {
  await inspect('two');
  await typeInto(role('textbox', 'Prompt'), 'Still typing');
  ws.define('small', SMALL.replace('steps:\n', 'steps:\n  - { id: zero, type: wait, durationMs: 1 }\n'));
  await vscode.webview().locator('[data-step="zero"]').waitFor();
  await saved('small').toMatchObject({ steps: [{ id: 'zero' }, { id: 'one' }, { id: 'two', prompt: 'Still typing' }] });

  await chooseOption(role('combobox', 'Type'), 'shell');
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

test('every field of every step record has help, and a control that writes it', async () => {
  await open('every');
  const steps: object[] = [];
  for (const [type, record] of Object.entries(stepRecords)) {
    await inspect(type);
    await role('heading', type).waitFor();
    const step = { id: type, type };
    for (const [name, field] of Object.entries(fieldsOf(record))) {
      if (name in step || field.editor === 'step' || field.editor === 'steps') continue;
      // The fields that all types share are filled in once.
      if (!record.fields.includes(name) && type !== 'agent') continue;
      const row = inspector().locator(`[data-field="${name}"]`);
      expect(await row.textContent()).toContain(field.description!.replaceAll('`', ''));
      step[name] = await fillIn(row, field);
    }
    steps.push(step);
  }
  await inspector().getByRole('textbox').first().click();
  await saved('every').toEqual({ steps });
});
