import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { liveIn } from '../support/lived-in.ts';
import { call, never } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { chooseOption, doubleClick, typeInto } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const ws = workspace(
  {
    '.opencode/workflows/tidy.yaml': 'name: Tidy\nphases: [{ id: sweep, name: Sweep }]\n',
    '.opencode/workflows/deep.yaml': 'extends: tidy\nphases: [{ id: again, name: Again, loop: tidy }]\n',
    '.opencode/workflows/mend.yaml': `steps:
  - { id: format, type: shell, command: 'echo "try $$" >> notes.txt; test -e new.txt || ! touch new.txt', retry: { attempts: 2, delay: 1 } }
  - { id: work, type: loop, loop: sewing, goal: Mend the notes }
  - { id: gate, type: suspend, message: Keep it? }
`,
    '.opencode/workflows/sewing.yaml': 'phases: [{ id: stitch, name: Stitch }]\n',
    'notes.txt': 'one\ntwo\nthree\n',
    '.opencode/workflows/ship.yaml': `steps:
  - { id: polish, type: loop, loop: deep, goal: Leave no dust, maxRounds: 1 }
  - { id: tell, type: shell, command: 'true', after: [polish] }
`,
  },
  {},
  afterAll,
);
execFileSync('git', ['init', '-q'], { cwd: ws.root, env: ws.env });
const opencode = await offlineOpenCode();
afterAll(() => opencode.close());
const vscode = editorForFile({ workspace: ws.root, env: opencode.env, settings: { 'window.dialogStyle': 'custom' } });
const { canvas, node, button, inspector, row } = vscode;

const phase = (id, status, within = canvas()) => within.locator(`[data-phase-id="${id}"][data-status="${status}"]`);
const answer = (data) => ({ text: JSON.stringify(data) });

beforeAll(() => vscode.openViewContainer('Baton'));

test('Start Loop runs the bug loop until its verifier says STOP', async () => {
  const { model } = opencode;
  const gap = 'cart.js still rounds each line before it adds them up';
  model.on('# Phase "reproduce"', answer({ reproduced: true, command: 'node cart.js', expected: '3', actual: '2' }));
  model.on('# Phase "hypothesize"', answer({ cause: 'Rounding', confirmed: true, evidence: 'Seen' }));
  model.on('# Phase "patch"', 'Patched one place.', 'Patched the other.');
  model.on('# Phase "regression-test"', answer({ test: 'cart.test.js', failsWithoutPatch: true, evidence: 'Seen' }));
  model.on('# Phase "verify"', answer({ result: 'passed', evidence: 'Seen' }));
  model.on(
    '# Phase "verify-goal"',
    answer({ verdict: 'CONTINUE', gaps: [gap, 'No test has an empty cart'], phase: 'patch' }),
    answer({ verdict: 'STOP', gaps: [] }),
  );

  await row('Workflows', 'Tidy').waitFor();
  expect(await vscode.page.getByRole('tree', { name: 'Workflows' }).getByText('loop-bug').count()).toBe(0);
  await vscode.runCommand('Baton: Start Loop');
  const bug = vscode.page.locator('.quick-input-list .monaco-list-row').filter({ hasText: 'reproduce → isolate' });
  await bug.waitFor();
  await vscode.screenshot('loops-pick');
  await bug.click();
  await typeInto(canvas().getByRole('textbox', { name: 'check' }), 'test -d .git');
  await typeInto(canvas().getByRole('textbox', { name: 'goal' }), 'The total of the cart is a cent short');
  await vscode.screenshot('loops-form');
  await vscode.page.keyboard.press('Enter');

  await canvas().locator('[data-step="bug"][data-status="completed"]').waitFor({ timeout: 60_000 });
  await button('Fit to view').click();
  await node('bug').getByRole('list', { name: 'Gaps of round 1' }).getByText(gap).waitFor();
  await node('bug').getByText('STOP: the goal is met').waitFor();
  await node('bug').getByRole('img', { name: 'Back to Patch' }).waitFor();
  await node('bug').getByText('Check: test -d .git').waitFor();
  expect(await node('bug').locator('option:checked').textContent()).toBe('Round 2 of 5');
  await phase('reproduce', 'pending').waitFor();
  await vscode.screenshot('loops-verified');

  await chooseOption(node('bug').getByRole('combobox', { name: 'Round' }), /^Round 1/);
  await phase('reproduce', 'completed').waitFor();
  await phase('patch', 'completed').click();
  await inspector().getByRole('region', { name: 'Answer' }).getByText('Patched one place.').waitFor();
  await inspector().getByText('# Phase "patch", round 1').waitFor();
  await inspector().getByRole('button', { name: 'Open session' }).waitFor();
  for (const name of ['loop-bug', 'bug', 'Round 1']) {
    const item = row('Runs', new RegExp(`^${name}`));
    if ((await item.getAttribute('aria-expanded')) !== 'true') await item.locator('.monaco-tl-twistie').click();
  }
  await row('Runs', 'CONTINUE from patch · 2 gaps').waitFor();
  await vscode.setTheme('light');
  await vscode.screenshot('loops-phase');
}, 120_000);

test('a loop step that nests a loop is stopped at its bound, and reads as unverified', async () => {
  const verdicts = [answer({ verdict: 'STOP' }), answer({ verdict: 'CONTINUE', gaps: ['Dust under the bed'] })];
  opencode.model.on('# Phase "verify-goal"', ...verdicts);
  await vscode.runCommand('View: Close All Editors');
  await row('Workflows', 'ship').click();
  await phase('again', 'pending').waitFor();
  expect(await node('polish').locator('.call strong').allTextContents()).toEqual(['Sweep', 'Again', 'Verify the goal']);
  await button('Run').click();
  await button('Stop unverified').waitFor();
  await button('Review Changes').waitFor();
  await vscode.screenshot('loops-bound');
  await button('Stop unverified').click();
  await canvas().locator('[data-step="tell"][data-status="completed"]').waitFor({ state: 'attached' });
  await node('polish').getByText('Unverified').waitFor();
  await canvas().locator('[data-run-status="unverified"]').waitFor();
  await row('Runs', /^ship.*Unverified/).waitFor();
  await phase('again', 'completed').click();
  await phase('sweep', 'completed', inspector()).waitFor();
  await vscode.setTheme('dark');
  await vscode.screenshot('loops-nested');
});

test('steps and rounds show their own diffs, and a rejected run is undone beside a later edit', async () => {
  const { page, dialog, look } = vscode;
  const append = (text) => [call('bash', { command: `printf '${text}' >> notes.txt`, description: 'Add' }), 'Done.'];
  opencode.model.on('# Phase "stitch"', ...append('first\\nsecond\\n'), ...append('third\\n'));
  opencode.model.on(
    '# Phase "verify-goal"',
    answer({ verdict: 'CONTINUE', gaps: ['More'] }),
    answer({ verdict: 'STOP' }),
  );
  const back = () => page.getByRole('tab', { name: /^mend\./ }).click();
  const inserted = (text) => page.locator('.editor.modified .view-line').getByText(text).first().waitFor();
  await vscode.runCommand('View: Close All Editors');
  await row('Workflows', 'mend').click();
  await button('Run').click();
  await button('Reject').waitFor({ timeout: 60_000 });
  await button('Fit to view').click();
  await button('Changes by work: +3 −0').waitFor();
  await button('Changes by round 2: +1 −0').click();
  await page.getByRole('tab', { name: /Changes by work@2/ }).waitFor();
  await inserted('third');
  await back();
  await node('format').getByText('format').click();
  const files = () => inspector().getByRole('region', { name: 'Changed files' });
  await files().getByText('1 file changed').waitFor();
  await files().getByRole('button', { name: 'Compare with the previous try' }).click();
  await page.getByRole('tab', { name: /format~2: previous try/ }).waitFor();
  await back();
  await chooseOption(inspector().getByRole('combobox', { name: 'Try' }), /^Try 1/);
  await files()
    .getByRole('button', { name: /new\.txt/ })
    .waitFor();
  await look('checkpoints-step');
  await files()
    .getByRole('button', { name: /notes\.txt/ })
    .click();
  await page.getByRole('tab', { name: /notes\.txt \(format~1\)/ }).waitFor();
  await inserted('try');
  await back();

  ws.write('notes.txt', ws.read('notes.txt').replace('one', 'mine'));
  const done = ws.read('notes.txt');
  await button('Close inspector').click();
  await button('Reject').click();
  await button('Undo Run…').waitFor();
  await vscode.setTheme('light');
  await look('checkpoints-rejected');
  await button('Undo Run…').click();
  await dialog.getByText('Would delete new.txt').waitFor();
  await vscode.screenshot('checkpoints-undo');
  await dialog.getByRole('button', { name: 'Undo Run' }).click();
  await button('Redo').waitFor();
  expect([ws.read('notes.txt'), ws.exists('new.txt')]).toEqual(['mine\ntwo\nthree\n', false]);
  await button('Redo').click();
  await button('Undo Run…').waitFor();
  expect(ws.read('notes.txt')).toBe(done);
  await vscode.setTheme('dark');

  opencode.model.on('# Phase "stitch"', ...append('anew\\n'));
  opencode.model.on('# Phase "verify-goal"', answer({ verdict: 'STOP' }));
  await button('Rerun').click();
  const pick = (text) => page.locator('.quick-input-list .monaco-list-row').filter({ hasText: text }).first().click();
  await pick(/^work/);
  await pick(/^Reuse format.*1 file to put back/);
  await dialog.getByText('Would restore notes.txt').waitFor();
  await vscode.screenshot('checkpoints-rerun');
  await dialog.getByRole('button', { name: 'Put Back and Rerun' }).click();
  await button('Approve').click({ timeout: 60_000 });
  await button('Undo Run…').waitFor();
  expect(ws.read('notes.txt')).toBe(done.replace('first\nsecond\nthird', 'anew'));
}, 120_000);

test("a loop's file is drawn view-only, and Stop Loop ends it in the middle of a phase", async () => {
  opencode.model.on('# Phase "sweep"', { text: 'Sweeping', until: never });
  await vscode.runCommand('View: Close All Editors');
  await row('Workflows', 'Tidy').click();
  await canvas().getByText('View only').waitFor();
  await button('Run').click();
  await typeInto(canvas().getByRole('textbox', { name: 'goal' }), 'A clean floor', 'Enter');
  await phase('sweep', 'running').waitFor();
  await button('Stop loop').click();
  const confirm = vscode.page.getByRole('dialog').getByRole('button', { name: 'Stop Unverified' });
  await confirm.waitFor();
  await vscode.screenshot('loops-stop');
  await vscode.page.keyboard.press('Escape');
  await vscode.runCommand('Baton: Stop Loop');
  await confirm.click();
  await node('tidy').getByText('Unverified').waitFor();
  await row('Runs', /^loop-tidy.*Unverified/).waitFor();
});

test('a loop whose phase was cut off is offered again after a reload', async () => {
  opencode.model.on('Goal\n\nA dry floor', { text: 'Mopping', until: never });
  await vscode.runCommand('View: Close All Editors');
  await row('Workflows', 'Tidy').click();
  await button('Run').click();
  await typeInto(canvas().getByRole('textbox', { name: 'goal' }), 'A dry floor', 'Enter');
  await expect.poll(() => opencode.model.requests('A dry floor').length).toBeGreaterThan(0);
  await vscode.runCommand('View: Close All Editors');
  await vscode.page.locator('.tabs-container .tab').first().waitFor({ state: 'detached' });
  await vscode.reloadWindow();
  await vscode.notification('The loop is unfinished. Its phase "sweep" of round 1').waitFor();
  await vscode.runCommand('Baton: Show Inbox');
  await vscode.inbox().getByRole('region', { name: 'loop-tidy › tidy › round 1 › sweep, Unfinished loop' }).waitFor();
  await vscode.screenshot('loops-unfinished');
});

test('runs in worktrees are reviewed, merged and discarded, beside uncommitted edits', async () => {
  const repo = liveIn(workspace({ 'a.txt': 'one\n' }));
  const command = 'echo fixed >> a.txt; echo "# The plan" > {{run.artifacts}}/plan.md';
  const file = repo.define('fix', `name: Fix\nsteps:\n  - { id: work, type: shell, command: '${command}' }\n`);
  const { page, dialog, inline, look } = vscode;
  const banner = () => canvas().getByRole('region', { name: 'Worktree', exact: true });
  await vscode.openFolder(repo.root);
  await vscode.openViewContainer('Baton');
  await row('Workflows', 'Fix').click();
  await doubleClick(button('Run in Worktree'));
  await banner()
    .getByText(/The work is kept on baton-run\/fix-/)
    .waitFor({ timeout: 60_000 });
  await button('1 artifact').click();
  await inspector().getByRole('button', { name: 'plan.md' }).waitFor();
  await row('Runs', /^fix.*Completed · baton-run\/fix-/).hover();
  await look('worktree-kept');
  await inspector().getByRole('button', { name: 'plan.md' }).click();
  await page.locator('.view-line').getByText('The plan').waitFor();
  await inline(row('Runs', /^fix/), 'Review Changes');
  await page.locator('.multiDiffEditor .view-line').getByText('fixed').waitFor();
  await page.getByRole('tab', { name: /^fix\./ }).click();
  const [other] = await Promise.all([page.context().waitForEvent('page'), doubleClick(button('Open in New Window'))]);
  await other.waitForURL(/worktrees/, { waitUntil: 'commit' });
  await other.close();
  await vscode.choose('Merge Worktree…', 'fix');
  await dialog.getByRole('button', { name: 'Cancel' }).click();
  await dialog.waitFor({ state: 'detached' });
  await doubleClick(button('Merge…'));
  await dialog.getByText(/1 file \(a\.txt\)/).waitFor();
  await vscode.screenshot('worktree-merge');
  await dialog.getByRole('button', { name: 'Merge', exact: true }).click();
  await banner().getByText('has no worktree left').waitFor();
  expect([repo.read('a.txt'), repo.status(), repo.branches()]).toEqual(['one\nfixed\n', '', ['main']]);
  expect([await vscode.rows('Runs', /^fix/).count(), await button('Merge…').count()]).toEqual([1, 0]);

  await vscode.setTheme('light');
  await inspector().getByRole('tab', { name: 'Settings' }).click();
  await inspector().getByRole('checkbox', { name: 'Worktree' }).click();
  const option = (name) =>
    inspector().getByRole('group', { name: 'Options of the worktree' }).getByLabel(name, { exact: true }).last();
  await typeInto(option('Branch'), 'fix/2', 'Tab');
  await typeInto(option('Copy'), '.env', 'Tab');
  await typeInto(option('Setup'), 'cat .env; touch half.txt; exit 4', 'Tab');
  await look('worktree-form');
  await button('Close inspector').click();
  await button('Run').click();
  await button('Show the step').click({ timeout: 60_000 });
  await inspector().getByText('GREETING=').first().waitFor();
  await banner().getByText('fix/2').waitFor();
  expect(readFileSync(file, 'utf8')).toMatch(/worktree:\n +branch: fix\/2\n +copy:/);
  await look('worktree-setup');
  await inline(row('Runs', /^fix.*Failed · fix\/2/), 'Discard Worktree');
  await dialog.getByText('fix/2: 1 file, 1 uncommitted (half.txt)').waitFor();
  await dialog.getByRole('button', { name: 'Discard', exact: true }).click();
  await vscode.notification('To have the work back').waitFor();
  await banner().getByText('has no worktree left').waitFor();
  await row('Runs', /^fix.*Failed/).hover();
  await row('Runs', /^fix.*Failed/)
    .getByRole('button', { name: 'Merge Worktree' })
    .waitFor({ state: 'detached' });
  expect([repo.status(), repo.branches()]).toEqual(['', ['main']]);

  opencode.model.on('Goal\n\nA cart apart', { text: 'Looking', until: never });
  await vscode.runCommand('Baton: Start Loop');
  await page.locator('.quick-input-list .monaco-list-row').filter({ hasText: 'reproduce → isolate' }).click();
  await canvas()
    .getByRole('checkbox', { name: /^Work in a git worktree/ })
    .click();
  await vscode.screenshot('worktree-loop');
  await typeInto(canvas().getByRole('textbox', { name: 'goal' }), 'A cart apart', 'Enter');
  await banner()
    .getByText(/Working in a worktree, on baton-run\/loop-bug/)
    .waitFor({ timeout: 60_000 });

  repo.define('hold', {
    name: 'Hold',
    steps: [{ id: 'write', type: 'agent', agent: 'build', prompt: 'Hold the folder' }],
  });
  opencode.model.on('Hold the folder', { text: 'Holding', until: never });
  await inline(row('Workflows', 'Hold'), 'Run Workflow');
  await expect.poll(() => opencode.model.requests('Hold the folder').length, { timeout: 60_000 }).toBeGreaterThan(0);
  await button('Run').click();
  await canvas()
    .getByText(/Waiting for run \w+, whose agent writes in the same folder/)
    .waitFor();
  await row('Runs', /^write.*Waiting for run/).waitFor();
  await look('worktree-turn');

  repo.define('notes', 'title: Notes\ninstructions: Hold the folder too.\n');
  await vscode.runCommand('Baton: Show Playbooks');
  await doubleClick(canvas().getByRole('article', { name: 'Notes' }).getByRole('button', { name: 'Run in Worktree' }));
  await row('Runs', /^notes.*baton-run\/notes-/).waitFor({ timeout: 60_000 });
  expect(await vscode.rows('Runs', /^notes/).count()).toBe(1);
});
