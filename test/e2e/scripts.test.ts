import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { commitAll } from '../support/git.ts';
import { mcpServer } from '../support/mcp.ts';
import { call } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { scroll, typeInto } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const FILES = ['cart', 'login', 'mail', 'orders', 'prices', 'search', 'stock', 'users'].map((name) => `src/${name}.js`);

const WIDE = `steps:
  - id: fan
    type: script
    source: |
      await workflow('leaf', { n: -1 });
      phase('Many');
      return (await parallel(Array.from({ length: 1000 }, (_, n) => () => workflow('leaf', { n })))).length;
  - { id: after, type: shell, command: 'true', after: [fan] }
`;

const ws = workspace(
  {
    '.opencode/workflows/audit.js': readFileSync('examples/.opencode/workflows/audit.js', 'utf8'),
    '.opencode/workflows/draft.js':
      "// @ts-check\nexport const meta = { name: 'draft' };\nawait agent(7);\nreturn 1;\n",
    '.opencode/workflows/wide.yaml': WIDE,
    '.opencode/workflows/leaf.yaml': 'inputs: { n: number }\nsteps: [{ id: rest, type: wait, durationMs: 1 }]\n',
    'route.js': "// @ts-check\nexport const meta = { name: 'route' };\nagent('x');\n",
    ...Object.fromEntries(FILES.map((file) => [file, 'try { go(); } catch {}\n'])),
  },
  {},
  afterAll,
);
commitAll(ws);
const opencode = await offlineOpenCode({
  mcp: { tracker: { ...mcpServer, command: [...mcpServer.command, ws.root] } },
});
afterAll(() => opencode.close());
const vscode = editorForFile({ workspace: ws.root, env: opencode.env });
const { canvas, inspector, row } = vscode;

const phase = (name) => canvas().getByRole('region', { name, exact: true });
const callNode = (label, status) => canvas().locator(`.call[data-status="${status}"]`).filter({ hasText: label });
const answer = (data) => ({ text: JSON.stringify(data) });

beforeAll(() => vscode.openViewContainer('Baton'));

test('an audit lists through MCP, fans out readers, and merges the fix of a writer', async () => {
  const { model } = opencode;
  let release;
  const until = new Promise((resolve) => (release = resolve));
  for (const file of FILES) {
    const verdict = answer({ faults: file === 'src/cart.js' ? ['The error of go() is dropped'] : [] });
    if (file === 'src/users.js') model.on(`Read ${file}`, { status: 400, text: 'The prompt was refused' });
    else model.on(`Read ${file}`, file === 'src/mail.js' ? { ...verdict, until } : verdict);
  }
  model.on(
    'Change src/cart.js',
    call('bash', { command: "echo 'go();' > src/cart.js", description: 'Fix' }),
    'Mended it.',
  );

  await row('Workflows', 'audit').click();
  await phase('Read').getByText('One agent for each file').waitFor();
  await canvas().getByRole('button', { name: 'Run', exact: true }).click();
  const args = { fix: true, from: { server: 'tracker', tool: 'files', args: { under: 'src' } } };
  await typeInto(canvas().getByRole('textbox', { name: 'args' }), JSON.stringify(args));
  await vscode.screenshot('scripts-args');
  await vscode.page.keyboard.press('Enter');

  await callNode('tracker.files', 'completed').waitFor();
  const place = await phase('List').boundingBox();
  await phase('Read').getByText('7 of 8 calls, 1 failed').waitFor();
  expect(await phase('List').boundingBox()).toEqual(place);
  expect(await phase('Read').locator('.call strong').allTextContents()).toHaveLength(6);
  expect(await phase('Read').locator('.call').first().textContent()).toMatch(/src\/users.js.*The prompt was refused/);
  await callNode('src/mail.js', 'running').waitFor();
  await vscode.screenshot('scripts-running');

  release();
  await canvas().locator('[data-step="script"][data-status="partial"]').waitFor();
  expect(ws.read('src/cart.js')).toBe('go();\n');
  await canvas().getByRole('button', { name: 'Fit to view' }).click();
  await canvas().locator('[data-step="script"] > .card').getByText('1 failure').waitFor();
  await canvas().locator('[data-run-status="partial"]').waitFor();
  await canvas().getByText('This run went on past 1 failure').waitFor();
  await row('Runs', /^audit.*1 failure/).waitFor();
  await vscode.screenshot('scripts-marked');
  await callNode('Fix src/cart.js', 'completed').getByText('$0.0009').click();
  await inspector().getByText('The error of go() is dropped').first().waitFor();
  await inspector().getByRole('region', { name: 'Answer' }).getByText('Mended it.').waitFor();
  await inspector().getByRole('button', { name: 'Open session' }).waitFor();
  await vscode.setTheme('light');
  await vscode.screenshot('scripts-call');

  await canvas().locator('[data-step="script"] > .card').click();
  await inspector().getByRole('log').getByText('1 of 8 files have faults').waitFor();
  await inspector().getByRole('region', { name: 'Outputs' }).getByText('result').waitFor();
  await canvas().getByRole('button', { name: 'Show timeline' }).click();
  await canvas().getByRole('region', { name: 'Timeline' }).getByText('Read', { exact: true }).waitFor();
  for (const name of ['audit', 'script', 'Fix']) {
    const item = row('Runs', new RegExp(`^${name}`));
    if ((await item.getAttribute('aria-expanded')) !== 'true') await item.locator('.monaco-tl-twistie').click();
  }
  await row('Runs', 'Fix src/cart.js').waitFor();
  await vscode.screenshot('scripts-ended');
  await vscode.setTheme('dark');
}, 120_000);

test('a wide fan in a YAML workflow folds, and moves only what is below it', async () => {
  await vscode.runCommand('View: Close All Editors');
  await row('Workflows', 'wide').click();
  await canvas().locator('[data-step="fan"]').waitFor();
  await canvas().getByRole('button', { name: 'Run', exact: true }).click();
  await canvas().locator('[data-step="after"][data-status="completed"]').waitFor({ state: 'attached' });
  await phase('Calls').getByText('1 call', { exact: true }).waitFor();
  await phase('Many').getByRole('button', { name: 'Show all 1000' }).click();
  await expect.poll(() => phase('Many').locator('.call').count()).toBe(22);
  const [fan, after] = await Promise.all(
    ['fan', 'after'].map((id) => canvas().locator(`[data-step="${id}"]`).boundingBox()),
  );
  expect(after.y).toBeGreaterThan(fan.y + fan.height);
  await vscode.screenshot('scripts-wide');
  await scroll(phase('Many').locator('.calls'), 100_000);
  await phase('Many').locator('[aria-posinset="1000"]').waitFor({ state: 'attached' });
});

test('a script has typed globals, lenses and problems, and other JavaScript has none of them', async () => {
  const { page } = vscode;
  const problem = (text) => page.locator('.markers-panel .monaco-list-row').filter({ hasText: text });
  await vscode.runCommand('View: Close All Editors');
  await vscode.runCommand('View: Focus Problems (Errors, Warnings, Infos)');
  await vscode.openFile('draft.js');
  await page.locator('.codelens-decoration').getByText('Open Canvas').waitFor();
  await problem(/No overload matches|not assignable/)
    .first()
    .waitFor();
  expect(await problem(/'return'|'await'|Cannot find name/).count()).toBe(0);

  await page.keyboard.press('Control+End');
  await page.keyboard.type('Math.random(); agen');
  await page.keyboard.press('Control+Space');
  await page
    .locator('.suggest-widget .monaco-list-row:has(.codicon-symbol-function)')
    .filter({ hasText: 'agent' })
    .waitFor();
  await vscode.screenshot('scripts-completion');
  await page.keyboard.type("t('x', { eff");
  await page.keyboard.press('Escape');
  await page.keyboard.press('Control+Space');
  await page.locator('.suggest-widget').getByText('effort').first().waitFor();
  await page.keyboard.press('Escape');
  await page.keyboard.press('End');
  await page.keyboard.type('; export const other = 1;');
  await problem('A script exports only "meta"').waitFor();

  // The panel holds only the rows in view.
  await vscode.runCommand('File: Revert File');
  await vscode.openFile('route.js');
  await problem("Cannot find name 'agent'").waitFor();
});
