import { afterAll, beforeAll, expect, test } from 'vitest';
import { centreOf, doubleClick, drag, pause, press, type } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const HEAD = `steps:
  - id: each
    type: iterator
    items: [a]
    runSteps:
      - { id: one, type: shell, command: 'echo {{inputs.item}}' }
`;
const BUILD = `  # The slow one
  - id: build
    type: shell
    command: echo $PY
    env: { PY: 3.10, MODE: 0755 } # as written
`;
const tell = (path) => `  - { id: tell, type: shell, command: 'echo {{steps.${path}.stdout}}' }\n`;
const indented = (lines) => lines.replace(/^(?=.)/gm, '    ');
const OUTSIDE = HEAD + BUILD + tell('build');
const INSIDE = HEAD + indented(BUILD) + tell('each.results[0].build');

const ws = workspace({}, {}, afterAll);
for (const id of ['mouse', 'keys', 'twice']) ws.define(id, OUTSIDE);
ws.define('right', `${INSIDE}direction: right\n`);
const vscode = editorForFile({ workspace: ws.root, viewport: { width: 1600, height: 1100 } });
const { canvas, node, inspector, open } = vscode;

const fileOf = (id) => `.opencode/workflows/${id}.yaml`;
const card = (id) => node(id).locator('> .card');
const option = (name) => canvas().getByRole('dialog').getByRole('option', { name }).first();
const alert = (text) => canvas().getByRole('alert').getByText(text);
const hint = (text) => canvas().getByRole('status').getByText(text, { exact: true });
const focusIsOn = (id) => canvas().locator(`.react-flow__node[data-id="${id}"]:focus`).waitFor();
const keys = (...names) => press(vscode.page, ...names);

async function savedAs(id, text) {
  await keys('Control+s');
  await expect.poll(() => ws.read(fileOf(id))).toEqual(text);
  await vscode.page.locator('.tab.active.dirty').waitFor({ state: 'detached' });
}

/** A point of the empty canvas, to the left of a step. */
async function leftOf(id) {
  const { x, y } = await card(id).boundingBox();
  return { x: x - 150, y: y + 30 };
}

beforeAll(() => vscode.openViewContainer('Baton'));

test('a step is dragged into a container and out of it, and nothing else moves', async () => {
  await open('mouse');
  await card('tell').click();
  await inspector().waitFor();
  await pause();
  const still = await centreOf(card('tell'));
  await drag(card('build'), card('each'), async () => {
    await hint('Move into each').waitFor();
    expect(await centreOf(card('tell'))).toEqual(still);
    expect(await inspector().isVisible()).toBe(true);
    await vscode.screenshot('restructure-drop-dark');
  });
  await focusIsOn('each/build');
  await alert('"tell" now reads "build" from the first item of "each".').waitFor();
  await savedAs('mouse', INSIDE);

  const home = await centreOf(card('each/one'));
  await drag(card('each/one'), await leftOf('each'));
  await alert('"one" reads inputs.item of "each"').waitFor();
  await expect.poll(() => centreOf(card('each/one'))).toEqual(home);
  await card('each/build').click({ button: 'right' });
  await option('Move out').waitFor();
  await vscode.screenshot('restructure-menu-dark');
  await keys('Escape');

  await drag(card('each/build'), await leftOf('each'), () => hint('Move out of each').waitFor());
  await focusIsOn('build');
  await keys('Control+s');
  await expect
    .poll(() => ws.read(fileOf('mouse')).replace(/-?\d+, -?\d+/, 'x, y'))
    .toBe(`${OUTSIDE}layout:\n  build: [x, y]\n`);
  await vscode.page.locator('.tab.active.dirty').waitFor({ state: 'detached' });
  await keys('Control+z');
  await node('each/build').waitFor();
  await savedAs('mouse', INSIDE);
});

test('in a graph that flows right, a step that is dragged out is saved where it was dropped', async () => {
  await open('right');
  const { x, y } = await centreOf(card('each/build'));
  let dropped;
  await drag(card('each/build'), { x, y: y + 250 }, async () => (dropped = await centreOf(card('each/build'))));
  await focusIsOn('build');
  const now = await centreOf(card('build'));
  expect(Math.hypot(now.x - dropped.x, now.y - dropped.y)).toBeLessThan(2);
  await keys('Control+s');
  await expect.poll(() => ws.read(fileOf('right'))).toContain('layout:\n  build: [');
  await vscode.page.locator('.tab.active.dirty').waitFor({ state: 'detached' });
});

test('a double click renames while the inspector is closed, also where that opens over the step', async () => {
  await open('twice');
  const title = (id) => card(id).locator('strong');
  await title('build').hover();
  const still = await centreOf(title('build'));
  await doubleClick(title('build'));
  await inspector().waitFor();
  await pause();
  expect(await centreOf(title('build'))).toEqual(still);
  await type(vscode.page, 'deploy\n');
  await focusIsOn('deploy');

  const { x } = await inspector().boundingBox();
  await keys('Escape');
  await drag(title('tell'), { x: x + 200, y: still.y });
  await pause();
  await doubleClick(title('tell'));
  await type(vscode.page, 'done\n');
  await focusIsOn('done');
  await keys('Control+s');
  await expect
    .poll(() => ws.read(fileOf('twice')))
    .toContain(OUTSIDE.replaceAll('build', 'deploy').replace('tell', 'done'));
  await vscode.page.locator('.tab.active.dirty').waitFor({ state: 'detached' });
});

test('keys wrap, unwrap, move, duplicate and extract a step, and one undo takes each back', async () => {
  await vscode.setTheme('light');
  await open('keys');
  await card('build').click();
  await keys('w');
  await option('For each').waitFor();
  await keys('Enter');
  await inspector().getByLabel('Items', { exact: true }).and(canvas().locator(':focus')).waitFor();
  await savedAs(
    'keys',
    `${HEAD}  - id: iterator\n    type: iterator\n    runSteps:\n${indented(BUILD)}${tell('iterator.results[0].build')}`,
  );
  await card('iterator').click({ button: 'right' });
  await option('Unwrap').waitFor();
  await vscode.screenshot('restructure-menu-light');
  await option('Unwrap').click();
  await focusIsOn('build');
  await savedAs('keys', OUTSIDE);

  await keys('n');
  await option('Finally').waitFor();
  await vscode.screenshot('restructure-move-light');
  await type(vscode.page, 'finally\n');
  await alert('"tell" reads "build", which would run later').waitFor();
  await drag(card('build'), card('each/one'), async () => {
    await hint('Move into each, after one').waitFor();
    await vscode.screenshot('restructure-drop-light');
  });
  await focusIsOn('each/build');
  await keys('Control+x');
  await focusIsOn('each/one');
  await keys('ArrowUp');
  await focusIsOn('each');
  await keys('v');
  await focusIsOn('each/build');
  await keys('o');
  await focusIsOn('build');
  await keys('Control+d');
  await focusIsOn('build-2');
  await savedAs('keys', HEAD + BUILD + BUILD.replace('build', 'build-2') + tell('build'));
  await keys('Control+z');
  await node('build-2').waitFor({ state: 'detached' });

  await card('build').click();
  await keys('x');
  await vscode.quickInput.and(vscode.page.locator(':focus')).waitFor();
  await pause();
  await type(vscode.page, 'make\n');
  await focusIsOn('make');
  await savedAs('keys', `${HEAD}  - id: make\n    type: workflow\n    workflow: make\n${tell('make.steps.build')}`);
  expect(ws.read(fileOf('make'))).toBe(`steps:\n${BUILD}`);
  await keys('Control+z');
  await node('build').waitFor();
  await savedAs('keys', OUTSIDE);
  await expect.poll(() => ws.exists(fileOf('make'))).toBe(false);
});
