import { afterAll, beforeAll, expect, test } from 'vitest';
import { commitAll } from '../support/git.ts';
import { httpServer } from '../support/http-server.ts';
import { isAlive } from '../support/liveness.ts';
import { call, held } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { sql } from '../support/sql.ts';
import { sh, untilFile } from '../support/steps.ts';
import { readFirst, typeInto } from '../support/user-input.ts';
import { READABLE_TERMINAL } from '../support/vscode-baton.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const REVIEW = `name: Review
maxCost: 2
steps:
  - id: style
    type: agent
    after: []
    prompt: Judge the style
  - id: security
    type: agent
    after: []
    agent: auditor
    prompt: Audit the code
  - id: design
    type: agent
    after: []
    agent: auditor
    prompt: Weigh the design
  - id: synthesis
    type: agent
    prompt: 'Sum up: {{steps.style.response}} {{steps.security.response}} {{steps.design.response}}'
  - id: gate
    type: suspend
    message: '{{steps.synthesis.response}}'
`;

const ask = (question, ...labels) =>
  call('question', {
    questions: [{ question, header: 'Design', options: labels.map((label) => ({ label, description: label })) }],
  });

const ws = workspace({ '.opencode/workflows/review.yaml': REVIEW, 'greeting.txt': 'hello\n' }, {}, afterAll);
commitAll(ws);
const opencode = await offlineOpenCode({
  agent: { auditor: { description: 'Looks for holes', permission: { bash: 'ask', edit: 'ask', question: 'allow' } } },
});
afterAll(() => opencode.close());
// As JavaScript, the file that is reviewed would start a language server.
const settings = { ...READABLE_TERMINAL, 'files.associations': { 'sum.js': 'plaintext' } };
const vscode = editorForFile({ workspace: ws.root, env: opencode.env, settings });
const { canvas, node, nodeIs, terminal, row, closeEditors } = vscode;

const waiting = (id) => canvas().getByRole('region', { name: `${id} is waiting for you` });

beforeAll(() => vscode.openViewContainer('Baton'));

test('three agents review at once, ask as they go, and their synthesis is approved', async () => {
  const { model } = opencode;
  const [style, design, sum] = [held(), held(), held()];
  model.on('Judge the style', { text: 'The names are clear', until: style.until, rest: ', and so is the rest.' });
  model.on('Audit the code', call('bash', { command: 'echo audited', description: 'Audit' }), 'No holes.');
  model.on(
    'Weigh the design',
    ask('What matters most?', 'Speed', 'Clarity'),
    { ...ask('Which store?', 'SQLite', 'Files'), until: design.until },
    'The design holds.',
  );
  model.on('Sum up', { text: 'All three agree. Ship it?', until: sum.until });

  await row('Workflows', 'Review').click();
  await canvas().getByRole('button', { name: 'Run', exact: true }).click();
  await node('style').click();
  await canvas().getByRole('log').getByText('The names are clear').waitFor();
  await nodeIs('security', 'suspended');
  await nodeIs('design', 'suspended');
  await nodeIs('style', 'running');
  await vscode.screenshot('agents-asking');

  await vscode.runCommand('Baton: Show Inbox');
  await vscode.inbox().getByRole('region', { name: 'security, Permission' }).getByText('echo audited').waitFor();
  await vscode
    .inbox()
    .getByRole('region', { name: 'design, Question' })
    .getByRole('radio', { name: 'Speed' })
    .waitFor();
  await vscode.screenshot('agents-inbox');
  await vscode.runCommand('View: Toggle Panel Visibility');

  await waiting('security').getByText('echo audited').waitFor();
  await waiting('security').getByRole('button', { name: 'Allow', exact: true }).click();
  await nodeIs('security', 'completed');
  expect(model.requests('Audit the code').at(-1).results.join()).toContain('audited');
  await waiting('design').getByRole('radio', { name: 'Speed' }).click();
  await typeInto(waiting('design').getByLabel('Another answer'), 'Fewer parts', 'Enter');
  await nodeIs('design', 'running');
  expect(await vscode.notification('review').count()).toBe(0);

  await canvas().getByRole('button', { name: 'Open session' }).click();
  await terminal().getByText('Judge the style').first().waitFor();
  style.release();
  await terminal().getByText('so is the rest').waitFor();
  design.release();
  const notice = vscode.notification('Which store?');
  await notice.waitFor();
  await vscode.screenshot('agents-session');
  await vscode.answerToast('Which store?', 'Files');
  await row('Runs', /^design.*\$0\.0014/).waitFor();
  expect(model.requests('Weigh the design').at(-1).results.join()).toMatch(/Fewer parts.*Files/s);

  await vscode.setTheme('light');
  sum.release();
  await vscode.notification('Ship it?').waitFor();
  await row('Runs', /^gate/).click();
  await waiting('gate').getByRole('button', { name: 'Approve' }).click();
  await row('Runs', /review.*Completed.*770 tokens/).waitFor();
  await vscode.notification('Ship it?').waitFor({ state: 'hidden', timeout: 5000 });
  await node('security').getByText('$0.0009').click();
  await canvas().getByRole('tabpanel').getByText('$0.0009, 220 tokens').waitFor();
  await canvas().locator('.toolbar').getByText('770 tokens').waitFor();
  await vscode.screenshot('agents-done');

  await vscode.runCommand('Baton: Review Changes');
  await vscode.quickPickItem('review').click();
  await vscode.notification('No file has changed').waitFor();
  await vscode.runCommand('Notifications: Clear All Notifications');

  await vscode.runCommand('Baton: Open Session');
  await vscode.quickPickItem('review › security').click();
  await terminal().getByText('No holes.').waitFor();
  await closeEditors();
});

test('a request shows all that it is for, a grant covers no more, and a working agent is steered', async () => {
  const { model } = opencode;
  const [working, later] = [held(), held()];
  const bash = (command) => call('bash', { command, description: 'Run' });
  const options = ['Docs', 'Tests', 'Types'].map((label) => ({ label, description: `Bring the ${label} up to date` }));
  for (const folder of ['scratch', 'keepme']) ws.write(`${folder}/x`, 'one\ntwo\n');
  model.on(
    'Tidy up',
    bash('cd scratch && rm x'),
    bash('cd keepme && rm x'),
    { ...bash('git log -1 && echo gone > keepme/x'), until: later.until },
    call('edit', { filePath: 'keepme/x', oldString: 'two', newString: 'three' }),
    call('question', { questions: [{ question: 'What else?', header: 'More', multiple: true, options }] }),
    { text: 'Nearly there.', until: working.until },
  );
  model.on('Leave the docs', { status: 429, text: 'Rate limit reached', retryAfterMs: 600_000 });
  ws.define('tidy', {
    title: 'Spring',
    steps: [{ id: 'clean', type: 'agent', agent: 'auditor', prompt: 'Tidy up' }],
    finally: [sh('last', untilFile('cleaned'))],
  });
  const card = waiting('clean');
  const choose = (name) => card.getByRole('button', { name, exact: true }).click();
  await row('Workflows', 'tidy').click();
  await canvas().getByRole('button', { name: 'Run', exact: true }).click();
  await card.getByText('cd scratch && rm x').waitFor();
  await card.getByText(`run this in ${ws.root}:`).waitFor();
  await row('Runs', /^tidy.*Waiting for permission/).waitFor();
  await vscode.look('asks-command');
  await choose('Allow for this step');
  await card.getByText('cd keepme && rm x').waitFor();
  await choose('Deny');
  await nodeIs('clean', 'running');
  expect([ws.exists('scratch/x'), ws.exists('keepme/x')]).toEqual([false, true]);

  await closeEditors();
  later.release();
  const whole = vscode.notification(
    `clean (Spring): The agent asks to run this in ${ws.root}: git log -1 && echo gone > keepme/x`,
  );
  await whole.waitFor();
  await vscode.screenshot('asks-toast');
  await readFirst(whole);
  await whole.getByRole('button', { name: 'Deny' }).click();
  const edit = vscode.notification('asks to edit keepme/x');
  await edit.waitFor();
  expect(await edit.getByRole('button', { name: 'Allow' }).count()).toBe(0);
  await edit.getByRole('button', { name: 'Read and Answer' }).click();
  await card.locator('[data-line="added"]').getByText('+three').waitFor();
  await vscode.setTheme('dark');
  await vscode.look('asks-edit');
  await choose('Allow');
  await card.getByText('Bring the Types up to date').waitFor();
  for (const name of ['Docs', 'Types']) await card.getByRole('checkbox', { name }).click();
  await vscode.look('asks-choices');
  await choose('Answer');

  await canvas().getByRole('log').getByText('Nearly there.').waitFor();
  expect(model.requests('Tidy up').at(-1).results.at(-1)).toMatch(/Docs, Types/);
  await typeInto(canvas().getByLabel('Message to the agent'), 'Leave the docs alone', 'Enter');
  await canvas().getByRole('log').getByText('You said: Leave the docs alone').waitFor();
  await vscode.look('asks-steered');
  working.release();
  await nodeIs('clean', 'held');
  await row('Runs', /^tidy.*Waiting for a rate limit, until/).waitFor();
  await vscode.setTheme('light');
  await vscode.look('asks-held');
  await canvas().getByRole('button', { name: 'Cancel run' }).click();
  await row('Runs', /^tidy.*Cancelling/).waitFor();
  await canvas().getByText('Cancelling. The run ends').waitFor();
  await vscode.screenshot('asks-cancelling');
  ws.write('cleaned', '');
  await row('Runs', /^tidy.*Cancelled/).waitFor();
  await closeEditors();
});

test('a playbook that waits for a permission says so on its page', async () => {
  opencode.model.on('Sweep the floor', call('bash', { command: 'echo swept', description: 'Run' }), 'All swept.');
  ws.define('sweep', { instructions: 'Sweep the floor', agent: 'auditor' });
  await vscode.runCommand('Baton: Show Playbooks');
  const card = canvas().getByRole('article', { name: 'sweep' });
  await card.getByRole('button', { name: 'Run', exact: true }).click();
  await card.getByText('Waiting for permission').waitFor();
  const toast = vscode.notification('echo swept');
  await readFirst(toast);
  await vscode.look('asks-playbook');
  await toast.getByRole('button', { name: 'Allow', exact: true }).click();
  await card.getByText('All swept.').waitFor();
  await closeEditors();
});

test("OpenCode's agents and models are offered in the inspector and in the text", async () => {
  await row('Workflows', 'Review').click();
  await node('style').click();
  await canvas().getByLabel('Agent', { exact: true }).click();
  await canvas().getByRole('option', { name: 'auditor Looks for holes' }).waitFor();
  await vscode.screenshot('agents-offer');
  await typeInto(canvas().getByLabel('Model', { exact: true }), 'm2');
  await canvas().getByRole('option', { name: 'mock/m2' }).click();
  await vscode.runCommand('Baton: Open Text to the Side');
  await vscode.quickPickItem('Review').click();
  await vscode.page.locator('.view-line').getByText('mock/m2').click();
  await vscode.page.keyboard.press('End');
  for (let left = 'mock/m2'.length; left > 0; left--) await vscode.page.keyboard.press('Backspace');
  await vscode.page.keyboard.press('Control+Space');
  await vscode.page.locator('.suggest-widget').getByText('mock/m1').first().waitFor();
  await vscode.page.keyboard.press('Escape');
  await vscode.runCommand('File: Revert File');
  await closeEditors();
});

test("a worktree step's changes and their merge can be read in the inspector", async () => {
  const write = call('write', { filePath: 'greeting.txt', content: 'hello, world\n' });
  opencode.model.on('Greet the world', write, 'Greeted.');
  ws.define('greet', [
    { id: 'edit', type: 'agent', worktree: true, prompt: 'Greet the world' },
    { id: 'land', type: 'merge', branches: '{{steps.edit.branch}}' },
  ]);
  await row('Workflows', 'greet').click();
  await canvas().getByRole('button', { name: 'Run', exact: true }).click();
  await nodeIs('land', 'completed');
  const outputs = canvas().getByRole('region', { name: 'Outputs' });
  await node('edit').click();
  await outputs.locator('[data-line="added"]').getByText('+hello, world').scrollIntoViewIfNeeded();
  expect(await outputs.locator('[data-line="removed"]').allTextContents()).toEqual(['-hello\n']);
  await vscode.screenshot('agents-diff');
  await vscode.setTheme('dark');
  await node('land').click();
  await outputs.getByRole('treeitem', { name: 'merged:' }).click();
  await outputs.getByRole('treeitem', { name: '0:' }).click();
  await outputs.getByRole('treeitem', { name: /branch:.*edit/ }).waitFor();
  await vscode.screenshot('agents-merge');
});

test("a finding leads to its line, and an agent's edit is reviewed and rejected", async () => {
  await closeEditors();
  const found = (...findings) => JSON.stringify({ findings });
  const fix = held();
  ws.write('sum.js', '// Mine, not committed\nfunction sum(a, b) {\n  return a - b;\n}\n');
  opencode.model.on('Find faults', found({ file: './sum.js', line: 3, severity: 'High', message: 'It subtracts.' }));
  opencode.model.on(
    'Mend this',
    { ...call('edit', { filePath: 'sum.js', oldString: 'a - b', newString: 'a + b' }), until: fix.until },
    'Mended.',
  );
  opencode.model.on('Try apart', call('write', { filePath: 'idea.txt', content: 'An idea\n' }), 'Tried.');
  ws.define('mend', [
    { id: 'look', type: 'agent', findings: true, prompt: 'Find faults' },
    { id: 'fix', type: 'agent', agent: 'build', prompt: 'Mend this: {{steps.look.findings[0].message}}' },
    { id: 'apart', type: 'agent', worktree: true, prompt: 'Try apart' },
    { id: 'tidy', type: 'shell', command: "mv greeting.txt hello.txt; printf '\\0' > 'logo #1.png'" },
    { id: 'gate', type: 'suspend', message: 'Keep the fix?' },
  ]);
  await row('Workflows', 'mend').click();
  await canvas().getByRole('button', { name: 'Run', exact: true }).click();
  await vscode.runCommand('Problems: Focus on Problems View');
  const finding = vscode.page.locator('.markers-panel .monaco-list-row').filter({ hasText: 'It subtracts.' });
  await finding.getByText('mend/look').click();
  await vscode.page
    .locator('.statusbar')
    .getByText(/^Ln 3,/)
    .waitFor();
  await vscode.screenshot('review-finding');
  await closeEditors();
  fix.release();

  await vscode.notification('Keep the fix?').getByRole('button', { name: 'Review Changes' }).click();
  const diff = vscode.page.locator('.multiDiffEditor');
  await diff.waitFor();
  await vscode.notification('Keep the fix?').getByRole('button', { name: 'Reject' }).waitFor();
  await vscode.runCommand('View: Toggle Panel Visibility');
  await diff.getByText('Binary file: 1 bytes').waitFor();
  await diff.locator('.editor.modified .view-line', { hasText: /a\s\+\sb/ }).waitFor();
  await diff.locator('.editor.original .view-line', { hasText: /Mine,/ }).waitFor();
  await diff.getByText('idea.txt').waitFor();
  await vscode.screenshot('review-dark');
  await vscode.setTheme('light');
  await row('Runs', /^mend/).hover();
  await vscode.screenshot('review-light');
  await row('Runs', /^mend/).getByRole('button', { name: 'Review Changes' }).waitFor();
  await vscode.inline(row('Runs', /^mend/), 'Reject');
  await row('Runs', /^mend.*Cancelled/).waitFor();
  expect(ws.read('sum.js')).toContain('a + b');

  opencode.model.on('Look again', found());
  ws.define('mend', {
    name: 'mend again',
    steps: [{ id: 'look', type: 'agent', findings: true, prompt: 'Look again' }],
  });
  await vscode.runCommand('Problems: Focus on Problems View');
  await finding.waitFor();
  await row('Workflows', 'mend again').click();
  await canvas().getByRole('button', { name: 'Run', exact: true }).click();
  await finding.waitFor({ state: 'detached' });

  opencode.model.on('Look again', found({ file: 'sum.js', line: 2, severity: 'low', message: 'No types.' }));
  await canvas().getByRole('button', { name: 'Run', exact: true }).click();
  await vscode.notification('mend found 1 problem.').getByRole('button', { name: 'Show Problems' }).click();
  const untyped = vscode.page.locator('.markers-panel').getByText('No types.');
  await untyped.waitFor();
  await vscode.runCommand('Baton: Clear Problems');
  await untyped.waitFor({ state: 'detached' });
  await node('look').click();
  await canvas().getByRole('region', { name: 'Findings' }).getByText('sum.js:2').click();
  await vscode.page
    .locator('.statusbar')
    .getByText(/^Ln 2,/)
    .waitFor();
});

test('a run in the background outlives its window, tells a chat that it waits, and is answered from a new window', async () => {
  await closeEditors();
  const [chat, turn] = [await httpServer(), held()];
  const bash = call('bash', { command: 'echo swept > swept.txt', description: 'Sweep' });
  opencode.model.on('Sweep the yard', { ...bash, until: turn.until }, 'All swept.');
  ws.define('away', {
    inputs: { task: 'string' },
    steps: [
      { id: 'work', type: 'agent', agent: 'auditor', prompt: '{{inputs.task}}' },
      { id: 'accept', type: 'suspend', message: 'Accept this? {{steps.work.response}}' },
    ],
    onWait: [{ id: 'post', type: 'http', method: 'POST', url: chat.url, body: '{{inputs.wait}}' }],
  });
  const posts = () => chat.requests.map(({ body }) => JSON.parse(body));
  const processes = () =>
    sql(ws, 'SELECT process FROM baton_hosts').filter((host) => isAlive(JSON.parse(host.process).identity)).length;
  const until = (read) => expect.poll(read, { timeout: 60_000 });

  await row('Workflows', 'away').click();
  await vscode.button('Run in Background').click();
  await typeInto(
    canvas().getByRole('dialog', { name: 'Run away in the background' }).getByLabel('task'),
    'Sweep the yard',
    'Enter',
  );
  await nodeIs('work', 'running');
  await row('Runs', /^away.*background.*Running/).waitFor();
  await until(() => opencode.model.requests('Sweep the yard')).toHaveLength(1);
  expect(processes()).toBe(2);

  await vscode.page.goto('about:blank');
  await until(processes).toBe(1);
  turn.release();
  await until(posts).toMatchObject([{ kind: 'permission', step: 'work', message: expect.stringContaining('swept') }]);

  await vscode.openFolder(ws.root);
  await vscode.runCommand('Developer: Open URL');
  await vscode.enterInQuickInput(posts()[0].link);
  await vscode.page.keyboard.press('Enter');
  await vscode.dialog.getByRole('button', { name: 'Open' }).click();
  const request = vscode.inbox().getByRole('region', { name: 'work, Permission' });
  await readFirst(request);
  await request.getByRole('button', { name: 'Allow', exact: true }).click();
  const approval = vscode.inbox().getByRole('region', { name: 'accept, Approval' });
  await until(posts).toMatchObject([{}, { kind: 'approval', step: 'accept', message: 'Accept this? All swept.' }]);
  const owned = () => sql(ws, "SELECT status, owner FROM baton_runs WHERE workflow_id = 'away'");
  await until(owned).toMatchObject([{ status: 'suspended', owner: null }]);
  await approval.getByRole('button', { name: 'Show Run' }).click();
  await nodeIs('post', 'completed');
  await vscode.screenshot('agents-away');
  await readFirst(approval);
  await approval.getByRole('button', { name: 'Approve' }).click();
  await vscode.openViewContainer('Baton');
  await row('Runs', /^away.*background.*Completed/).waitFor();
  await until(processes).toBe(1);
  expect([ws.read('swept.txt'), opencode.model.requests('Sweep the yard').length, posts().length]).toEqual([
    'swept\n',
    2,
    2,
  ]);
});
