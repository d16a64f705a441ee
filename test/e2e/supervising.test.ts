import { readFile, rm } from 'node:fs/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { sh } from '../support/steps.ts';
import { enterAtOnce, typeInto } from '../support/user-input.ts';
import { AS_TYPED } from '../support/vscode-baton.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const NUMBERS = [1, 2, 3, 4, 5, 6, 7, 8];
const WORKFLOWS = {
  eight: { steps: NUMBERS.map((n) => sh(`s${n}`, n === 7 ? 'exit 3' : `echo ${n} | tee -a ledger`)) },
  gated: { steps: [{ id: 'gate', type: 'suspend', message: 'Ship it?' }, sh('ship', 'echo shipped >> shipped')] },
  outer: { steps: [{ id: 'inner', type: 'workflow', workflow: 'gated' }] },
  stuck: { steps: [sh('hold', 'echo try >> tries; sleep 600')] },
  twice: {
    steps: [
      {
        id: 'each',
        type: 'iterator',
        items: [1],
        retry: { attempts: 2 },
        runStep: sh('note', 'echo ran >> notes; test -e failed || { touch failed; exit 1; }'),
      },
    ],
  },
  tiny: { steps: [{ id: 'nap', type: 'wait', durationMs: 0 }] },
  wide: {
    inputs: { list: 'array' },
    steps: [
      { id: 'each', type: 'iterator', items: '{{inputs.list}}', runStep: { id: 'nap', type: 'wait', durationMs: 0 } },
      { ...sh('flaky', 'test -e once || { touch once; exit 1; }'), retry: { attempts: 2, delay: 1 } },
    ],
  },
};

const ws = workspace({}, {}, afterAll);
for (const [id, workflow] of Object.entries(WORKFLOWS)) ws.define(id, stringify(workflow));
let app;
const vscode = editorForFile({ workspace: ws.root, settings: AS_TYPED, viewport: { width: 1400, height: 1100 } });
const { inspector, rows, row, inline, choose } = vscode;

const read = (file) => readFile(ws.path(file), 'utf8').catch(() => '');
const expand = (item) => item.locator('.monaco-tl-twistie').click();
const run = async (workflow, inputs) => app.settled(await app.start({ workflow, inputs, source: 'cli' }));

beforeAll(async () => {
  app = await ws.open({ env: vscode.env });
  await vscode.openViewContainer('Baton');
});

afterAll(() => app?.close());

async function pressInRuns(key) {
  await vscode.runCommand('Baton: Focus on Runs View');
  await vscode.page.getByRole('tree', { name: 'Runs' }).and(vscode.page.locator(':focus')).waitFor();
  await vscode.page.keyboard.press(key);
}

test('step 7 of 8 is repaired in the inspector, and the rerun reuses steps 1 to 6', async () => {
  await run('eight');
  await row('Runs', /^eight.*Failed/).waitFor();
  await row('Workflows', 'eight').click();
  await vscode.inspect('s7');
  const command = inspector().getByRole('textbox', { name: 'Command', exact: true });
  await typeInto(command, 'echo 7 >> ledger', 'Tab');
  await vscode.page.locator('.tab.dirty').waitFor();

  await inline(row('Runs', /^eight.*Failed/), 'Rerun');
  await vscode.quickPickItem('Start Rerun').getByText('2 to run, 6 reused').waitFor();
  await vscode.quickPickItem('s6').getByText('reused').waitFor();
  await vscode.quickPickItem('s7').getByText('will run').waitFor();
  await vscode.screenshot('runs-preview');
  await vscode.page.keyboard.press('Enter');

  await row('Runs', /^eight.*rerun · Completed/).waitFor();
  expect(await read('ledger')).toBe(NUMBERS.map((n) => `${n}\n`).join(''));
  await pressInRuns('Control+ArrowLeft');
  await expand(row('Runs', /^eight.*rerun/));
  await expect.poll(() => rows('Runs', /^s[1-6]reused/).count()).toBe(6);
  await row('Runs', /^eight.*Failed/).waitFor();
  await vscode.screenshot('runs-rerun');
  await expand(row('Runs', /^eight.*rerun/));
});

test('an output is pinned, edited and unpinned, and one step is tried', async () => {
  await choose('Pin Output', 'eight', 's2');
  await expect.poll(() => app.pins('eight')).toMatchObject({ s2: { stdout: expect.stringContaining('2') } });
  await choose('Edit Pinned Output', 'eight', 's2');
  await vscode.page.locator('.monaco-editor .view-line').getByText('"stdout"').click();
  await vscode.page.keyboard.press('Control+a');
  await enterAtOnce(vscode.page, '{"stdout": "mine"}');
  await vscode.page.keyboard.press('Control+s');
  await expect.poll(() => app.pins('eight')).toEqual({ s2: { stdout: 'mine' } });

  await choose('Rerun…', 'eight');
  await vscode.quickPickItem('s2').getByText('pinned').waitFor();
  await vscode.quickPickItem('s8').click();
  await vscode.page.getByText('Rerun eight from s8').waitFor();
  await vscode.quickPickItem('Start Rerun').click();
  await row('Runs', /^eight.*rerun · pinned data · Completed/).waitFor();
  await choose('Unpin Output', 'eight › s2');
  await expect.poll(() => app.pins('eight')).toEqual({});

  await rm(ws.path('ledger'));
  await choose('Try Step', 'eight', 's4');
  await row('Runs', /^eight.*trial of s4 · Completed/).waitFor();
  expect(await read('ledger')).toBe('4\n');
});

test('waiting runs come first, and are answered from the tree and the palette', async () => {
  await vscode.runCommand('View: Close All Editors');
  await run('gated');
  await run('wide', { list: Array.from({ length: 120 }, (_, index) => index) });
  await row('Runs', /^wide.*Completed/).waitFor();
  expect(await row('Runs', /./).textContent()).toMatch(/^gated.*Waiting/);
  await inline(row('Runs', /^gateShip it/), 'Approve');
  await expect.poll(() => read('shipped')).toBe('shipped\n');
  await run('gated');
  await row('Runs', /^gated.*Waiting/).waitFor();
  await choose('Approve', 'gated › gate');
  await expect.poll(() => read('shipped')).toBe('shipped\nshipped\n');

  const { runId } = await run('outer');
  await row('Runs', /^innerWaiting/).waitFor();
  await app.cancel(runId);
  await app.settled(runId);
  await app.deleteRun(runId);
});

test("another user's run that lost its process says so, and is resumed and cancelled", async () => {
  const other = await ws.open({ env: { ...vscode.env, BATON_HOME: ws.path('other') } });
  await other.start({ workflow: 'stuck', source: 'cli' });
  await expect.poll(() => read('tries')).toBe('try\n');
  await other.close();
  await row('Runs', /^stuck.*Stranded/).waitFor();
  await vscode.screenshot('runs-stranded');
  await inline(row('Runs', /^stuck.*Stranded/), 'Resume Run');
  await vscode.dialog.getByText('encrypted with another key').waitFor();
  await vscode.dialog.getByRole('button', { name: 'Go On Anyway' }).click();
  await expect.poll(() => read('tries')).toBe('try\ntry\n');
  await inline(row('Runs', /^stuck.*Running/), 'Cancel Run');
  await row('Runs', /^stuck.*Cancelled/).waitFor();
});

test('runs open into items and tries, and are filtered, paged and deleted', async () => {
  await vscode.setTheme('light');
  await choose('Filter Runs…', 'wide');
  await rows('Runs', /^eight/)
    .first()
    .waitFor({ state: 'detached' });
  await pressInRuns('Control+ArrowLeft');
  await expand(row('Runs', /^wide/));
  await expand(row('Runs', /^flaky.*2 tries/));
  await row('Runs', /^Try 2/).waitFor();
  await expand(row('Runs', /^each.*120 items/));
  await expand(row('Runs', 'Items 100–119'));
  await row('Runs', /^\[101\] nap/).waitFor();
  await vscode.screenshot('runs-items');
  await choose('Filter Runs…', 'Failed');
  await vscode.page.getByText('No run matches the filter.').waitFor();
  await vscode.screenshot('runs-no-match');
  await vscode.page.getByRole('button', { name: 'Clear Filter', exact: true }).click();

  for (let n = 0; n < 50; n++) await run('tiny');
  const seenAtEnd = (text) => expect.poll(() => pressInRuns('End').then(() => rows('Runs', text).count())).toBe(1);
  await seenAtEnd('Show Older Runs');
  await row('Runs', 'Show Older Runs').click();
  await seenAtEnd(/^eight.*Failed/);

  await row('Runs', /^eight.*trial/).click({ modifiers: ['Control'] });
  await row('Runs', /^eight.*Failed/).click({ modifiers: ['Control'] });
  await inline(row('Runs', /^eight.*Failed/), 'Delete Run');
  await vscode.dialog.getByText('Delete 2 runs?').waitFor();
  await vscode.dialog.getByRole('button', { name: 'Delete' }).click();
  await row('Runs', /^eight.*Failed/).waitFor({ state: 'detached' });
  await expect.poll(() => app.runs({ workflowId: 'eight' }).then(({ length }) => length)).toBe(2);
});

test("an output from an iterator's second try is pinned, and the editor's next run uses it", async () => {
  await run('twice');
  await choose('Pin Output', 'twice', 'each~2[0]/note');
  await expect.poll(async () => Object.keys(await app.pins('twice'))).toEqual(['each[0]/note']);
  await choose('Run Workflow', 'twice');
  await expect
    .poll(async () => (await app.runs({ workflowId: 'twice' }))[0])
    .toMatchObject({ pinned: true, status: 'completed' });
  expect(await read('notes')).toBe('ran\nran\n');
});

test('after an edit, Rerun names the change and offers first to run the steps in doubt again', async () => {
  await vscode.runCommand('View: Close All Editors');
  ws.write('src.txt', 'broken\n');
  const [build, check] = [sh('build', 'cp src.txt dist.txt'), sh('check', 'grep -q fixed src.txt')];
  ws.define('release', [build, check, sh('publish', 'cp dist.txt published')]);
  await run('release');
  ws.write('src.txt', 'fixed\n');
  await choose('Rerun…', 'release');
  await vscode.quickPickItem('Run build Again').getByText('Changed: src.txt').waitFor();
  await vscode.quickPickItem('Reuse build').getByText('2 to run, 1 reused').waitFor();
  await vscode.screenshot('runs-in-doubt');
  await vscode.page.keyboard.press('Enter');
  await expect.poll(() => read('published')).toBe('fixed\n');
});
