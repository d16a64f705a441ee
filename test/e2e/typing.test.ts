import { afterAll, beforeAll, expect, test } from 'vitest';
import { isSoak } from '../support/soak.ts';
import { hasFocus, pause, press, type, typeInto } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const TEXT = `steps:
  - id: build
    type: shell
    command: make # all of it
    env:
      target: prod
  - id: ask
    type: agent
    prompt: Hello
`;
const BROKEN = `${TEXT}    prompt: again\n`;

const ws = workspace({}, {}, afterAll);
for (const id of ['rows', 'undo', 'mended', 'disk', 'closed', 'names', 'held']) ws.define(id, TEXT);
ws.define('exact', 'steps:\n  - id: call\n    type: workflow\n    workflow: x\n  - id: post\n    type: http\n');
const vscode = editorForFile({ workspace: ws.root });
const { button, canvas, inspect, inspector, node } = vscode;

let current;
const box = (name) => inspector().getByRole('textbox', { name, exact: true });
const keys = (...names) => press(vscode.page, ...names);
const write = (text) => type(vscode.page, text);
const onDisk = (text) => ws.define(current, text);
const dirty = () => vscode.page.locator('.tab.active.dirty');
const phaseIs = (phase) => canvas().locator(`.page[data-phase="${phase}"]`).waitFor();
const shows = (name, text) => expect.poll(() => box(name).inputValue()).toBe(text);
const fileIs = (text) => expect.poll(() => ws.read(`.opencode/workflows/${current}.yaml`)).toBe(text);

async function start(id, step) {
  await vscode.open((current = id));
  await inspect(step);
}

async function savedAs(text) {
  await keys('Control+s');
  await fileIs(text);
  // Until its save has ended, VS Code would take another program's write for its own.
  await dirty().waitFor({ state: 'detached' });
}

beforeAll(() => vscode.openViewContainer('Baton'));

test('rows keep their order and the focus, and a new input takes the name that is typed', async () => {
  await start('rows', 'build');
  await typeInto(box('Environment: new name'), 'version', 'Tab');
  await pause();
  await write('v2\t7\tseven');
  await typeInto(box('Args'), 'first', 'Tab');
  await pause();
  await write('--dry\tthird');
  const env = 'prod\n      version: v2\n      "7": seven\n';
  const rows = TEXT.replace('prod\n', `${env}    args:\n      - first\n      - --dry\n      - third\n`);
  await savedAs(rows);
  expect(await box('Environment: name 3').inputValue()).toBe('7');
  await vscode.look('typing-rows');

  await keys('Control+z');
  await expect
    .poll(() =>
      inspector()
        .getByRole('button', { name: /^Remove Args/ })
        .count(),
    )
    .toBe(2);
  await write('d');
  await savedAs(rows.replace('third', 'd'));

  await inspect('#start');
  await button('Add input').click();
  await write('target\n');
  await savedAs(`inputs:\n  target: string\n${rows.replace('third', 'd')}`);
});

test('half-typed text leaves no trace, and a phrase is one step of undo', async () => {
  await start('undo', 'build');
  await typeInto(box('Command'), '');
  await pause();
  await write('echo ');
  await pause();
  await write('done');
  const done = TEXT.replace('make', 'echo done');
  await savedAs(done);

  await write(' twice');
  await keys('Control+z');
  await shows('Command', 'echo done');
  await keys('Control+y');
  await shows('Command', 'echo done twice');
  await keys('Home');
  await write('time ');
  await keys('Control+z');
  await shows('Command', 'echo done twice');
  await write('nice ');
  await typeInto(box('Timeout'), '12 x', 'Enter');
  await inspector().getByText('It must be a number of milliseconds').waitFor();
  await inspector().getByText('How long one try may take').click();
  await keys('Backspace');
  await savedAs(TEXT.replace('make', 'nice echo done twice'));
});

test('text and focus outlast a file that is broken or emptied, and then mended', async () => {
  await start('mended', 'ask');
  await box('Prompt').click();
  await keys('End');
  onDisk(BROKEN);
  await phaseIs('broken');
  await write(' there!');
  await inspector().getByText('once its text is mended').waitFor();
  await vscode.screenshot('typing-broken');
  const longer = TEXT.replace('steps:\n', 'steps:\n  - { id: first, type: wait, durationMs: 1 }\n');
  onDisk(longer);
  await node('first').waitFor();
  await keys('Backspace');
  await savedAs(longer.replace('Hello', 'Hello there'));

  onDisk('');
  await inspector().getByText('This step is no longer in the file.').waitFor();
  await write(', you');
  onDisk(TEXT.replace('Hello', 'Goodbye'));
  await inspector().getByRole('alert').getByText('Goodbye').waitFor();
  expect(await hasFocus(box('Prompt'))).toBe(true);
  await vscode.look('typing-conflict');
  await button('Keep mine').click();
  await savedAs(TEXT.replace('Hello', 'Hello there, you'));

  onDisk(BROKEN);
  await phaseIs('broken');
  await write('?');
  onDisk(TEXT);
  await button('Use theirs').click();
  await shows('Prompt', 'Hello');
  await savedAs(TEXT);
});

test('a change on disk is merged with unsaved typing, and you choose where the two disagree', async () => {
  await start('disk', 'ask');
  await vscode.setTheme('light');
  await typeInto(box('Prompt'), 'Mine');
  await dirty().waitFor();
  onDisk(TEXT.replace('make', 'make all'));
  await button('Merge now').waitFor();
  await write(' too');
  const merged = TEXT.replace('make', 'make all').replace('Hello', 'Mine too');
  await savedAs(merged);

  for (const [choice, prompt] of [
    ['Use theirs', 'Theirs'],
    ['Keep mine', 'Keep mine'],
  ]) {
    await typeInto(box('Prompt'), choice);
    await dirty().waitFor();
    const theirs = merged.replace('prod', choice);
    onDisk(theirs.replace('Mine too', choice === prompt ? 'Lost' : prompt));
    await canvas().getByRole('alert').getByText(`prompt: ${choice}`).waitFor();
    await vscode.look('typing-disk');
    await button(choice).click();
    await button(choice).waitFor({ state: 'detached' });
    await shows('Prompt', prompt);
    expect(await hasFocus(box('Prompt'))).toBe(true);
    await savedAs(theirs.replace('Mine too', prompt));
    expect(await canvas().getByRole('alert').allTextContents()).toEqual([]);
  }
});

test('typing is unsaved work, which closing the tab asks about', async () => {
  await start('closed', 'ask');
  await typeInto(box('Prompt'), 'A prompt that is never left');
  await dirty().waitFor();
  if (isSoak) {
    // VS Code backs a document up a second after its last edit. Before that it asks, and a test's browser says to leave.
    await vscode.page.waitForTimeout(5000);
    await vscode.reloadWindow();
    await node('ask').getByText('A prompt that is never left').waitFor();
  }
  await dirty()
    .getByRole('button', { name: /^Close/ })
    .click();
  await vscode.dialog.getByRole('button', { name: 'Save', exact: true }).click();
  await fileIs(TEXT.replace('Hello', 'A prompt that is never left'));
});

test('a name is written as it is typed, and Escape takes it back', async () => {
  await start('names', 'build');
  await box('ID').click();
  await keys('End');
  await write('-two');
  await node('build-two').waitFor();
  await dirty().waitFor();
  await keys('Escape');
  await node('build').waitFor();
  // On the way, the name is that of another step.
  await typeInto(box('ID'), 'as');
  await node('as').waitFor();
  await write('k');
  await inspector().getByText('Escape discards it.').waitFor();
  await write('ed');
  await node('asked').waitFor();
  await inspect('#start');
  await button('Add input').click();
  await write('reg');
  await pause();
  await write('ion');
  await canvas().getByRole('group', { name: 'Input region' }).waitFor();
  await inspect('asked');
  await typeInto(box('Environment: new name'), 'NEW');
  await pause();
  await write('KEY');
  await box('Environment: NEWKEY').waitFor();
  await dirty()
    .getByRole('button', { name: /^Close/ })
    .click();
  await vscode.dialog.getByRole('button', { name: 'Save', exact: true }).click();
  await fileIs(
    `inputs:\n  region: string\n${TEXT.replace('build', 'asked').replace('prod\n', 'prod\n      NEWKEY: ""\n')}`,
  );
});

test('typing that a broken file cannot take outlasts its tab', async () => {
  await start('held', 'ask');
  await box('Prompt').click();
  await keys('End');
  onDisk(BROKEN);
  await phaseIs('broken');
  await write(' there');
  await inspector().getByText('once its text is mended').waitFor();
  await pause();
  if (isSoak) await vscode.reloadWindow();
  else
    await vscode.page
      .locator('.tab.active')
      .getByRole('button', { name: /^Close/ })
      .click();
  await vscode.page.locator('.view-line').getByText('Hello there').waitFor();
  await vscode.page.locator('.notifications-toasts').getByText('what you typed in "ask"').waitFor();
  await vscode.screenshot('typing-held');
  await dirty().waitFor();
  await vscode.runCommand('View: Revert and Close Editor');
  await fileIs(BROKEN);
});

test('numbers and null stay as they are typed', async () => {
  await start('exact', 'call');
  await typeInto(box('Inputs: new name'), 'v\t1.10\tnone\tnull\tid\t1234567890123456789');
  await inspect('post');
  await typeInto(box('Body'), '[1.10, null, 1234567890123456789]');
  await inspect('call');
  await shows('Inputs: v', '1.10');
  await shows('Inputs: none', 'null');
  await shows('Inputs: id', '1234567890123456789');
  await savedAs(`steps:
  - id: call
    type: workflow
    workflow: x
    inputs:
      v: 1.10
      none: null
      id: 1234567890123456789
  - id: post
    type: http
    body:
      - 1.10
      - null
      - 1234567890123456789
`);
});
