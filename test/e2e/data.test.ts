import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { chooseOption, drag, pause, press, tabTo, type, typeInto } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const TEXT = `name: Ship
inputs:
  token: { type: string, default: hunter2-hunter2 }
secrets: [token]
steps:
  - id: info
    type: eval
    script: "return { version: '1.4.0', owner: { name: 'Ada' }, note: 'by ' + inputs.token }"
  - id: tag
    type: shell
    command: echo v{{steps.info.result.version}} # the tag
  - id: each
    type: iterator
    items: [api, web]
    runSteps:
      - { id: pack, type: shell, command: 'echo {{inputs.item}}' }
      - { id: sign, type: shell, command: 'true' }
  - id: end
    type: shell
    command: echo Finished
`;

const ws = workspace({}, {}, afterAll);
ws.define('ship', TEXT);
ws.define('forms', [
  { id: 'ask', type: 'agent', prompt: 'Find bugs' },
  { id: 'again', type: 'loop', goal: 'Fix {{steps.ask.data}}' },
  { id: 'each', type: 'iterator', items: ['api', 'web'], runStep: { type: 'wait', durationMs: 1 } },
]);
ws.define('pair', [
  { id: 'a', type: 'shell', command: 'echo first' },
  { id: 'b', type: 'shell', command: 'echo second' },
]);
ws.define('picks', [
  { id: 'my-step', type: 'shell', command: 'echo a' },
  { id: 'js', type: 'eval', script: 'return 1' },
]);
const vscode = editorForFile({ workspace: ws.root });
const { button, canvas, inspect, inspector, look, node, nodeIs } = vscode;

const role = (kind, name, within = inspector()) => within.getByRole(kind, { name, exact: true });
const preview = (field) => inspector().locator(`[data-field="${field}"]`).getByRole('note', { name: 'Preview' });
const shows = (locator) => expect.poll(() => locator.textContent());
const holds = (name) => expect.poll(() => role('textbox', name).inputValue());
const keys = (...all) => press(vscode.page, ...all);
const write = (text) => type(vscode.page, text);

/** Saves from wherever the focus is, and reads the file. */
const saved = (read = parse, id = 'ship') =>
  expect.poll(() => keys('Control+s').then(() => read(ws.read(`.opencode/workflows/${id}.yaml`))));

async function settingsOf(id) {
  await inspect(id);
  await role('tab', 'Settings').click();
}

beforeAll(async () => {
  await vscode.openViewContainer('Baton');
  await vscode.open('Ship');
});

test('a field says what it lacks before a run, and cards show the values of one', async () => {
  await inspect('tag');
  await shows(preview('command')).toBe('No value yet for steps.info. Run the workflow, or pin an output.');
  await keys('Escape');
  await button('Run').click();
  await role('button', 'Run', canvas().getByRole('dialog')).click();
  await nodeIs('end', 'completed');
  await shows(node('tag').locator('.card-line')).toBe('echo v1.4.0');
  await shows(node('each/pack').locator('.card-line')).toBe('echo web');
});

test('a graph turns to flow right, with its keys and its dragged step, and turns back', async () => {
  const offset = async (from, to) => {
    const [one, other] = [await node(from).boundingBox(), await node(to).boundingBox()];
    return [other.x - one.x, other.y - one.y].map((by) => Math.sign(Math.trunc(by / 4)));
  };
  await button('Flow left to right').click();
  await expect.poll(() => offset('info', 'tag')).toEqual([1, 0]);
  await saved(String).toBe(`${TEXT}direction: right\n`);
  await look('data-flow-right');
  await inspect('tag');
  await keys('ArrowRight', 'ArrowRight', 'ArrowRight');
  await role('heading', 'sign').waitFor();
  await keys('Escape');
  await button('Fit to view').click();
  await drag(node('tag').locator('strong'), { dx: 0, dy: 90 });
  await saved().toHaveProperty('layout.tag');
  await keys('l');
  await expect.poll(() => offset('info', 'tag')).toEqual([1, 1]);
  await button('Tidy up').click();
  await saved(String).toBe(TEXT);
});

test('a field completes into real outputs, and shows what it comes to, masked', async () => {
  await settingsOf('tag');
  await shows(preview('command').locator('samp')).toBe('echo v1.4.0');
  await typeInto(role('textbox', 'Stdin'), '{{steps.info.result.');
  await role('option', 'note "by ***"').waitFor();
  await look('data-completion');
  await write('ow');
  await keys('Enter');
  await role('option', 'name "Ada"').click();
  await write(' {{steps.info.result.note}}');
  await shows(preview('stdin').locator('samp')).toBe('Ada by ***');
  await write(' {{steps.info.result.nmae}}');
  await shows(preview('stdin')).toContain('{{steps.info.result.nmae}} has no value');
  await look('data-error');
});

test('a value is picked by keyboard, by a click and by a drag', async () => {
  const value = (name) => inspector().getByRole('treeitem', { name: new RegExp(`^${name}`) });
  await typeInto(role('textbox', 'Stdin'), 'to ', 'Control+i');
  await value('result').waitFor();
  await keys('ArrowDown', 'ArrowRight');
  await value('version').waitFor();
  await keys('ArrowDown', 'Enter');
  await write(', ');
  await value('note').click();
  const picked = 'to {{steps.info.result.version}}, {{steps.info.result.note}}';
  await holds('Stdin').toBe(picked);
  await role('textbox', 'Stdin').hover();
  const { x, y } = await role('textbox', 'Stdin').boundingBox();
  await drag(value('owner'), { x: x + 4, y: y + 10 }, () => vscode.screenshot('data-drag'));
  await saved().toHaveProperty('steps.1.stdin', `{{steps.info.result.owner}}${picked}`);
  await shows(preview('stdin').locator('samp')).toBe('{"name":"Ada"}to 1.4.0, by ***');
  await vscode.setTheme('light');
  await look('data-values-light');
  await role('button', 'Values').click();
});

test('a command is edited beside the canvas, and both editors complete with samples', async () => {
  const { page } = vscode;
  const suggested = (name) => page.locator('.suggest-widget .monaco-list-row').filter({ hasText: name });
  await settingsOf('tag');
  await tabTo(role('button', 'Open the command beside the canvas'));
  await keys('Enter');
  await page.getByRole('button', { name: 'Shell Script' }).waitFor();
  await keys('End');
  await write(' {{steps.info.result.owner.');
  await suggested('name"Ada"').waitFor();
  await vscode.screenshot('data-editor');
  await keys('Enter');
  const command = 'echo v{{steps.info.result.version}} {{steps.info.result.owner.name}}';
  await holds('Command').toBe(command);
  await saved(String).toContain(`command: ${command} # the tag\n`);
  await expect.poll(() => page.locator('.tab.dirty').count()).toBe(0);
  await typeInto(role('textbox', 'Command'), 'echo back');
  await page.locator('.view-line').getByText('back').waitFor();
  await saved(String).toContain('command: echo back # the tag\n');

  await vscode.open('Ship');
  await node('end').waitFor();
  await page.getByRole('button', { name: 'Open Text to the Side' }).click();
  await page.locator('.view-line').getByText('Finished').click();
  await keys('End');
  await write(' {{steps.tag.');
  await suggested('stdout"v1.4.0"').waitFor();
  await vscode.screenshot('data-text');
  await keys('Escape');
  await saved(String).toContain('echo Finished {{steps.tag.');
});

test('the editor of a field stays with its step, and takes its name, when the id passes to another', async () => {
  const tab = (name) => vscode.page.locator('.tab').filter({ hasText: name });
  async function append(step, shown, text) {
    await inspect(step);
    await tabTo(role('button', 'Open the command beside the canvas'));
    await keys('Enter');
    await vscode.page.locator('.monaco-editor.focused .view-line').getByText(shown).waitFor();
    await keys('End');
    await write(text);
    await holds('Command').toBe(`echo ${shown}${text}`);
  }
  await vscode.open('pair');
  await append('a', 'first', '1');
  await typeInto(role('textbox', 'ID'), 'z');
  await tab('z.command.sh').waitFor();
  await write('ed');
  await tab('zed.command.sh').waitFor();
  await inspect('b');
  await typeInto(role('textbox', 'ID'), 'a', 'Enter');
  await append('a', 'second', '2');
  await keys('Control+s');
  await append('zed', 'first1', '3');
  await saved(parse, 'pair').toMatchObject({
    steps: [
      { id: 'zed', command: 'echo first13' },
      { id: 'a', command: 'echo second2' },
    ],
  });
  expect(await tab('.command.sh').count()).toBe(2);
  await expect.poll(() => vscode.page.locator('.tab.dirty').count()).toBe(0);
});

test('a value is picked into open braces and into a script, as a bare path', async () => {
  const stdout = () => inspector().getByRole('treeitem', { name: /^stdout/ });
  await vscode.open('picks');
  await inspect('js');
  await role('textbox', 'ID').click();
  await role('button', 'Values').click();
  await stdout().click();
  await canvas().getByRole('alert').getByText('Put the cursor').waitFor();
  await typeInto(role('textbox', 'Script'), 'return ');
  await stdout().click();
  await holds('Script').toBe("return steps['my-step'].stdout");
  expect(await canvas().getByRole('alert').count()).toBe(0);
  for (const [typed, back, wanted] of [
    ['{{', 0, '{{steps.my-step.stdout}}'],
    ['{{steps.my', 0, '{{steps.my-step.stdout}}'],
    ['{{run.id}}', 4, '{{run.id}}{{steps.my-step.stdout}}'],
    ['{{2 > 1 && }}', 2, '{{2 > 1 && steps.my-step.stdout}}'],
  ] as const) {
    await typeInto(role('textbox', 'Condition'), typed, ...Array(back).fill('ArrowLeft'));
    await stdout().click();
    await holds('Condition').toBe(wanted);
  }
  await saved(parse, 'picks').toHaveProperty('steps.1.condition', '{{2 > 1 && steps.my-step.stdout}}');
});

test('schemas, phases and items are written in forms', async () => {
  await vscode.open('forms');
  await inspect('ask');
  await role('button', 'Add a field').click();
  await write('bugs');
  await keys('Tab');
  await chooseOption(role('combobox', 'Type of bugs'), 'array');
  await chooseOption(role('combobox', 'Type of each item'), 'object');
  await role('button', 'Add a field', role('group', 'field bugs')).click();
  await write('level');
  await keys('Enter');
  await role('checkbox', 'Required', role('group', 'field level')).click();
  await typeInto(role('textbox', 'Description of level'), 'How bad', 'Tab', 'Enter', 'Tab');
  await write('high');
  await pause();
  await look('data-schema');
  const clipped = (select) => {
    const { width } = select.getBoundingClientRect();
    const copy = select.parentElement.appendChild(select.cloneNode(true));
    copy.style.cssText = 'position: absolute; width: max-content';
    const needed = copy.getBoundingClientRect().width;
    copy.remove();
    return width < needed - 1;
  };
  for (const name of ['Type of level', 'Type of each item'])
    expect(await role('combobox', name).evaluate(clipped)).toBe(false);
  const level = { type: 'string', description: 'How bad', enum: ['high'] };
  const bugs = { type: 'array', items: { type: 'object', properties: { level } } };
  await saved(parse, 'forms').toHaveProperty('steps.0.schema', {
    type: 'object',
    properties: { bugs },
    required: ['bugs'],
  });
  await role('checkbox', 'Edit as JSON').click();
  await holds('Schema').toContain('"description": "How bad"');

  await inspect('again');
  for (const id of ['fix', 'plan']) {
    await role('button', 'Add a phase').click();
    await write(id);
    await keys('Enter');
  }
  await typeInto(role('textbox', 'Prompt', role('group', 'phase plan')), 'Plan {{steps.ask.response}}');
  await role('button', 'Move plan up').click();
  await saved(parse, 'forms').toHaveProperty('steps.1.phases', [
    { id: 'plan', prompt: 'Plan {{steps.ask.response}}' },
    { id: 'fix' },
  ]);
  await vscode.setTheme('dark');
  await look('data-phases');

  await inspect('each');
  await typeInto(role('textbox', 'Items'), 'docs');
  await saved(parse, 'forms').toHaveProperty('steps.2.items', ['api', 'web', 'docs']);
  await look('data-items');
});
