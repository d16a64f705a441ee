import { renameSync, rmSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sh } from '../support/steps.ts';
import { chooseOption, typeInto } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const ws = workspace({ '.gitignore': 'ran\n' }, {}, afterAll);
const ANSWER = `## Verdict
It is **sound**. See [the guide](https://example.com/guide), not [this](command:workbench.action.quit).

![chart](https://example.com/x.png) <img src=x class=injected>

| File | Notes |
|---|---|
| \`a.ts\` | 2 |`;

const repairFile = ws.define('repair', [
  sh('fetch', 'echo fetch >> ran; echo fetched'),
  sh('build', 'echo build >> ran; exit 3'),
  sh('ship', 'echo shipped {{steps.fetch.stdout}}'),
]);
ws.define('inner', [sh('deep', 'echo from the depths')]);
ws.define('tour', [
  sh('loud', `printf '\\033[31mred\\033[0m needle\\n'; seq 1 60000; printf '\\033[32mgreen\\033[0m\\n'`),
  {
    id: 'data',
    type: 'eval',
    after: [],
    script: 'return { name: "baton", rows: Array.from({ length: 250 }, (_, n) => ({ n })) };',
  },
  { id: 'sub', type: 'workflow', workflow: 'inner', after: ['data'] },
  sh('flaky', 'test -f tried || { touch tried; echo first try; exit 1; }; echo second try', {
    after: ['loud'],
    retry: { attempts: 2, delay: 1 },
  }),
  {
    id: 'each',
    type: 'iterator',
    after: ['flaky'],
    items: ['api', 'web', 'docs'],
    runSteps: [
      sh(
        'check',
        'echo checking {{inputs.item}}; test {{inputs.item}} = docs || exit 0; until test -f go; do sleep 0.1; done; exit 1',
      ),
    ],
  },
]);
ws.define('twice', [
  {
    id: 'pair',
    type: 'iterator',
    items: [1, 2],
    retry: { attempts: 2 },
    runSteps: [sh('shaky', 'test -f shaken || { touch shaken; exit 1; }')],
  },
]);
ws.define('answer', [{ id: 'review', type: 'agent', prompt: 'Review it', findings: true }]);
ws.write('a.ts', 'one\ntwo\n');
const vscode = editorForFile({ workspace: ws.root, settings: { 'workbench.reduceMotion': 'off' } });
const { canvas, node, nodeIs, button, inspect, open, look } = vscode;

const log = () => canvas().getByRole('log');
const treeItem = (name) => canvas().getByRole('treeitem', { name });
const select = (name) => canvas().getByRole('combobox', { name, exact: true });
const styleOf = (locator, name) => locator.evaluate((one, property) => getComputedStyle(one)[property], name);

beforeAll(() => vscode.openViewContainer('Baton'));

test('a live run shows progress, and its edges move unless motion is reduced', async () => {
  await open('tour');
  await button('Run').click();
  await node('each').getByText('2 of 3').waitFor();
  const edge = canvas().locator('[data-reached="running"] .react-flow__edge-path').first();
  await vscode.page.emulateMedia({ reducedMotion: 'no-preference' });
  await expect.poll(() => styleOf(edge, 'animationName')).toBe('flow');
  await vscode.page.emulateMedia({ reducedMotion: 'reduce' });
  await expect.poll(() => styleOf(edge, 'animationName')).toBe('none');
  await vscode.screenshot('run-view-live');
  ws.write('go', '');
  await node('each').getByText('3 of 3, 1 failed').waitFor();
  await button('Rerun from the failure').waitFor();
  await vscode.runCommand('Notifications: Clear All Notifications');
});

test('items, nested steps and tries can be picked, also from the timeline', async () => {
  await inspect('each');
  const inside = canvas().getByRole('region', { name: 'Steps inside' }).getByRole('button');
  expect(await inside.first().textContent()).toContain('[2] check');
  await button('Show timeline').click();
  const bars = canvas().getByRole('region', { name: 'Timeline' });
  await bars.getByRole('button', { name: /flaky.*critical path/ }).waitFor();
  expect(await bars.getByRole('button', { name: 'data' }).getAttribute('data-critical')).toBe('false');
  await look('run-view-items');
  await inside.filter({ hasText: '[1] check' }).getByText('echo checking web').click();
  await log().getByText('checking web').waitFor();
  await nodeIs('each/check', 'completed');

  await bars.getByRole('button', { name: 'deep' }).click();
  await log().getByText('from the depths').waitFor();
  await button('Back to sub').click();
  await inside.getByText('deep').waitFor();
  await button('Close timeline').click();

  await inspect('flaky');
  await log().getByText('second try').waitFor();
  await chooseOption(select('Try'), 0);
  await log().getByText('first try').waitFor();
});

test('a long log is a window in colour, and is searched whole', async () => {
  await inspect('loud');
  const green = await styleOf(log().getByText('green'), 'color');
  expect(green).not.toBe(await styleOf(log(), 'color'));
  expect(await log().textContent()).not.toContain('needle');
  await button('Search the log').click();
  await typeInto(canvas().getByLabel('Text to find'), 'RED needle');
  await canvas().getByText('1 line matches in the whole log.').waitFor();
  await canvas().getByRole('list', { name: 'Matching lines' }).getByRole('button').click();
  await log().locator('mark').getByText('needle').waitFor();
  await look('run-view-log');
  await button('End of the log').click();
  await vscode.setTheme('light');
  await expect.poll(() => styleOf(log().getByText('green'), 'color')).not.toBe(green);
});

test('an output is a tree that is read as it opens, by keyboard too', async () => {
  const copied = () => vscode.page.evaluate(() => navigator.clipboard.readText());
  await inspect('data');
  await button('Show timeline').click();
  await treeItem('result:').click();
  await treeItem('rows:').waitFor();
  for (const key of ['End', 'ArrowRight']) await vscode.page.keyboard.press(key);
  await treeItem('Show more of 250').waitFor();
  expect(await treeItem('100:').count()).toBe(0);
  for (const key of ['ArrowRight', 't']) await vscode.page.keyboard.press(key);
  await expect.poll(copied).toBe('{{steps.data.result.rows[0]}}');
  await look('run-view-tree');
  await treeItem('Show more of 250').click();
  await treeItem('199:').click();
  await button('Copy value').click();
  await expect.poll(copied).toBe('{\n  "n": 199\n}');
});

test('a scheduled run is shown on opening, with an answer that can do nothing and findings that open', async () => {
  const app = await ws.open({ env: vscode.env });
  const findings = [{ file: 'a.ts', line: 2, severity: 'warning', message: 'Two is <b>odd</b>.' }];
  const pinned = { review: { response: ANSWER, sessionId: 'none', findings } };
  await app.settled(await app.start({ workflow: 'answer', source: 'schedule', pinned }));
  await open('answer');
  await node('review').getByText('pinned').click();
  const answer = canvas().getByRole('region', { name: 'Answer' });
  await answer.getByRole('cell', { name: 'a.ts' }).waitFor();
  expect(await answer.locator('a').evaluateAll((links) => links.map(({ href }) => href))).toEqual([
    'https://example.com/guide',
    'https://example.com/x.png',
  ]);
  expect(await answer.locator('img').count()).toBe(0);
  await look('run-view-answer');
  await answer.getByRole('link', { name: 'the guide' }).click();
  const dialog = vscode.page.getByRole('dialog').filter({ hasText: 'https://example.com/guide' });
  await dialog.getByRole('button', { name: 'Cancel' }).click();
  await canvas().getByRole('region', { name: 'Findings' }).getByText('Two is <b>odd</b>.').click();
  await vscode.page.getByText('Ln 2, Col 1').waitFor();
  await vscode.runCommand('View: Close All Editors');
  await vscode.setTheme('dark');
});

test('an iterator that is tried again shows its latest try', async () => {
  await open('twice');
  await button('Run').click();
  await nodeIs('pair', 'completed');
  await nodeIs('pair/shaky', 'completed');
  await node('pair').getByText('2 of 2', { exact: true }).waitFor();
});

test('a failed step is repaired in place and rerun, and an output is pinned', async () => {
  await open('repair');
  await button('Run').click();
  await nodeIs('build', 'failed');
  await button('Show the step').click();
  await canvas().getByRole('tab', { name: 'Settings' }).click();
  await typeInto(canvas().getByLabel('Command', { exact: true }), 'echo mended >> ran');
  await vscode.page.keyboard.press('Tab');
  await canvas().getByText('The file has been edited since this run.').waitFor();
  await nodeIs('build', 'failed');
  await look('run-view-repair');
  await button('Try This Step').click();
  await select('Shown run').locator('option:checked', { hasText: 'trial of build' }).waitFor({ state: 'attached' });
  await button('Rerun the failed run').click();
  await vscode.quickPickItem('Start Rerun').click();
  await nodeIs('ship', 'completed');
  await node('fetch').getByText('reused').waitFor();
  expect(ws.read('ran')).toBe('fetch\nbuild\nmended\nmended\n');

  await inspect('ship');
  await button('Rerun from Here').click();
  await vscode.quickPickItem('Start Rerun').click();
  await node('build').getByText('reused').waitFor();
  await nodeIs('ship', 'completed');
  expect(await node('ship').getByText('reused').count()).toBe(0);

  await node('fetch').click({ button: 'right' });
  await canvas().getByText('Pin Output').click();
  await button('Run with 1 pin').click();
  await canvas().getByText('Pinned data', { exact: true }).waitFor();
  await nodeIs('ship', 'completed');
  await inspect('fetch');
  await look('run-view-pinned');
  await button('Unpin Output').click();
  await button('Run').waitFor();
  expect(ws.read('ran')).toBe('fetch\nbuild\nmended\nmended\nmended\n');
});

test('a past run is drawn as it ran, though its file has changed, moved or gone', async () => {
  async function showFailedRun() {
    await vscode.runCommand('View: Close All Editors');
    await vscode.runCommand('Baton: Show Run');
    await vscode.page.locator('.quick-input-list .monaco-list-row', { hasText: /repair.*failed/i }).click();
    await node('build').getByText('exit 3').waitFor();
    await nodeIs('build', 'failed');
  }
  await chooseOption(select('Shown run'), /Failed/);
  await node('build').getByText('exit 3').waitFor();
  await expect.poll(() => button('Add step').isDisabled()).toBe(true);
  await look('run-view-past');
  await button('Back to the file').click();
  await node('build').getByText('mended').waitFor();
  await nodeIs('build', 'failed');

  const moved = repairFile.replace('repair.yaml', 'moved.yaml');
  ws.define('repair', [sh('build', 'true'), sh('fetch', 'true')]);
  renameSync(repairFile, moved);
  await showFailedRun();
  expect((await node('fetch').boundingBox()).y).toBeLessThan((await node('build').boundingBox()).y);
  await vscode.page.getByRole('tab', { name: 'moved.yaml' }).waitFor();
  rmSync(moved);
  await showFailedRun();
  await canvas().getByText('Its file is gone').waitFor();
  await inspect('build');
  await canvas().getByLabel('Error', { exact: true }).waitFor();
  await look('run-view-gone');
  expect(vscode.consoleLog.filter((line) => /violates.*Content Security Policy/.test(line))).toEqual([]);
});
