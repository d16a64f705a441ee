import { readFile } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { dependenciesOf } from '../../src/model/workflow/graph.ts';
import { drag, readFirst, tabTo } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const KEPT = '\uFEFF# Mine\r\nsteps:\r\n  - { id: left,   type: shell, command: echo mine } # odd\r\n';

const ws = workspace({}, {}, afterAll);
for (const [id, text] of Object.entries({ mouse: '', keys: '', other: KEPT })) ws.define(id, text);
const vscode = editorForFile({ workspace: ws.root, viewport: { width: 1600, height: 1100 } });
const { canvas, node, nodeIs, edge, button, open } = vscode;

const fileOf = (id) => ws.path(`.opencode/workflows/${id}.yaml`);
const card = (id) => node(id).locator('> .card');
const wired = (from, to) => edge(from, to).waitFor({ state: 'attached' });
const option = (name) => canvas().getByRole('listbox').getByRole('option', { name }).first();
const field = (name) => canvas().getByRole('complementary').getByLabel(name, { exact: true });
const press = (key) => vscode.page.keyboard.press(key);
const type = (text) => vscode.page.keyboard.type(text);
const focusIsOn = (id) => canvas().locator(`.react-flow__node[data-id="${id}"]:focus`).waitFor();
const focusIsIn = (name) => field(name).and(canvas().locator(':focus')).waitFor();

/** Saves until the file's steps wait for each other as `wanted` says. */
async function savedWith(id, wanted) {
  await press('Control+s');
  const waits = async () => {
    const steps = parse(await readFile(fileOf(id), 'utf8'))?.steps ?? [];
    return Object.fromEntries([...dependenciesOf(steps)].map(([name, needs]) => [name, needs.map((n) => n.id).sort()]));
  };
  await expect.poll(waits).toEqual(wanted);
  return readFile(fileOf(id), 'utf8');
}

beforeAll(() => vscode.openViewContainer('Baton'));

test('by mouse, an empty file becomes a workflow that runs', async () => {
  async function fill(name, text) {
    await focusIsIn(name);
    await type(text);
    await button('Close inspector').click();
    await button('Fit to view').click();
  }
  async function drop(label, target) {
    await button('Add step').click();
    await drag(option(label), target);
  }

  await open('mouse');
  await button('Add the first step').click();
  await option('Shell').click();
  await fill('Command', 'echo told');
  await drag(node('shell').locator('> .source'), { dx: -170, dy: 70 });
  await option('For each').click();
  await fill('Items', '["a", "b"]');
  await drop('Shell', card('iterator'));
  await fill('Command', 'echo {{inputs.item}} >> mouse.txt');
  await drop('Approval', card('shell'));
  await fill('Message', 'Go on?');
  await drop('Shell', card('suspend'));
  await fill('Command', 'echo done >> mouse.txt');
  await drop('Shell', edge('suspend', 'shell-3'));
  await fill('Command', 'echo between');
  await button('Add a final step').click();
  await option('Shell').click();
  await fill('Command', 'echo last >> mouse.txt');

  await drag(edge('shell-4', 'shell-3').locator('.react-flow__edgeupdater-source'), card('suspend'));
  await wired('suspend', 'shell-3');
  await drag(node('iterator').locator('> .source'), card('shell-3'));
  await wired('iterator', 'shell-3');
  await card('shell-4').click({ button: 'right' });
  await vscode.screenshot('gestures-menu');
  await option('Rename').click();
  await type('aside\n');
  await focusIsOn('aside');
  const text = await savedWith('mouse', {
    shell: [],
    iterator: ['shell'],
    suspend: ['shell'],
    aside: ['suspend'],
    'shell-3': ['iterator', 'suspend'],
  });
  expect(text).toContain('command: echo told\n');
  expect(text).not.toContain('layout');

  await button('Run').click();
  await button('Approve').click();
  await nodeIs('shell-5', 'completed');
  expect(await readFile(ws.path('mouse.txt'), 'utf8')).toBe('a\nb\ndone\nlast\n');
});

test('by keyboard, an empty file becomes a workflow that runs', async () => {
  async function add(key, search, name, text, id) {
    await press(key);
    await type(`${search}\n`);
    await focusIsIn(name);
    await type(text);
    await press('Control+Enter');
    await canvas().locator('.card-line', { hasText: text }).first().waitFor();
    await press('Escape');
    await canvas().locator('.react-flow__node:focus').waitFor();
    await press('F2');
    await type(`${id.split('/').at(-1)}\n`);
    await focusIsOn(id);
  }
  async function go(key, id) {
    await press(key);
    await focusIsOn(id);
  }

  await open('keys');
  await button('Add the first step').waitFor();
  await canvas().getByRole('heading', { name: 'No steps yet' }).click();
  await tabTo(button('Add the first step'));
  await add('a', 'shell', 'Command', 'echo first', 'first');
  await add('a', 'for each', 'Items', '["a","b"]', 'each');
  await add('i', 'shell', 'Command', 'echo {{inputs.item}} >> keys.txt', 'each/one');
  await go('ArrowUp', 'each');
  await go('ArrowUp', 'first');
  await add('a', 'approval', 'Message', 'Go on?', 'gate');
  await add('a', 'shell', 'Command', 'echo {{steps.left.stdout}} >> keys.txt', 'last');
  await add('b', 'shell', 'Command', 'echo left', 'left');
  await press('c');
  await type('first\n');
  await canvas().getByRole('alert').getByText('would wait for each other').waitFor();
  await press('Control+f');
  await type('each\n');
  await focusIsOn('each');
  await press('c');
  await type('last\n');
  await wired('each', 'last');
  await press('d');
  await type('first\n');
  await wired('#start', 'each');
  await focusIsOn('each');
  await savedWith('keys', { first: [], each: [], gate: ['first'], left: ['gate'], last: ['each', 'left'] });

  await press('?');
  await option('Rename F2').waitFor();
  await vscode.screenshot('gestures-keys');
  await press('Escape');
  await expect.poll(() => button('Run').isEnabled()).toBe(true);
  await tabTo(button('Run'), 'Shift+Tab');
  await press('Enter');
  await tabTo(button('Approve'));
  await readFirst(button('Approve'));
  await press('Enter');
  await nodeIs('last', 'completed');
  expect(await readFile(ws.path('keys.txt'), 'utf8')).toBe('a\nb\nleft\n');
});

test('steps are copied to another file, which until then is saved as it was', async () => {
  await card('left').click();
  await press('Shift+ArrowDown');
  await focusIsOn('last');
  await press('Control+c');
  await canvas().getByText('Copied 2 steps.').waitFor({ state: 'attached' });

  await open('other');
  await vscode.setTheme('light');
  await card('left').click();
  expect(await savedWith('other', { left: [] })).toBe(KEPT);
  await press('Control+v');
  await focusIsOn('left-2');
  const pasted = await savedWith('other', { left: [], 'left-2': ['left'], last: ['left-2'] });
  expect(pasted).toContain(KEPT);
  expect(pasted).toContain('{{steps.left-2.stdout}}');

  await press('Control+d');
  await focusIsOn('left-3');
  await press('Control+x');
  await focusIsOn('last');
  await press('ArrowUp');
  await focusIsOn('left-2');
  await press('m');
  await press('F2');
  await vscode.screenshot('gestures-rename');
  await type('right\n');
  await focusIsOn('right');
  await press('Control+z');
  await node('left-2').waitFor();
  expect(await savedWith('other', { left: [], 'left-2': ['left'], last: ['left-2'] })).toBe(pasted);

  await drag(card('last'), { dx: 80, dy: 40 });
  await press('Control+s');
  await expect.poll(() => readFile(fileOf('other'), 'utf8')).toMatch(/layout:\r\n {2}last: \[/);
  await button('Tidy up').click();
  await press('Control+s');
  await expect.poll(() => readFile(fileOf('other'), 'utf8')).toBe(pasted);
});
