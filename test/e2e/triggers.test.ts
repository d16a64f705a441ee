import { exec } from 'node:child_process';
import { rmSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test, vi } from 'vitest';
import { freePort } from '../support/free-port.ts';
import { httpServer } from '../support/http-server.ts';
import { enterAtOnce, typeInto } from '../support/user-input.ts';
import { editorForTest } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const LINT = String.raw`trigger: { event: file.save, pattern: 'src/*.txt' }
steps:
  - id: words
    type: shell
    command: |
      echo {{inputs.changedFile}} >> ledger
      while [ -e hold ]; do sleep 0.1; done
      ! grep -Hn bad {{inputs.changedFile}} >&2
    problemMatcher: '^(?<file>[^:]+):(?<line>\d+):(?<message>.+)$'
`;
const HOOK = `triggers:
  - webhook: true
  - schedule: { type: once, at: '2099-01-31T09:30' }
steps:
  - id: each
    type: iterator
    items: [one, two]
    runStep:
      type: shell
      command: echo 'src/{{inputs.item}}.txt(1,1):' warning TS1":" called {{inputs.item}}
      problemMatcher: tsc
`;

test('triggers wait to be enabled, and then keep out of the way', async () => {
  const ws = workspace({ 'src/one.txt': '', 'src/two.txt': '', 'src/early.txt': '', hold: '' });
  ws.define('lint', LINT);
  ws.define('hook', HOOK);
  const vscode = await editorForTest({ workspace: ws.root, settings: { 'baton.webhookPort': await freePort() } });
  const { page, row, inline } = vscode;
  const problem = (text) => page.locator('.markers-panel').getByRole('treeitem').filter({ hasText: text });
  const status = (text) => page.locator(`.statusbar-item[aria-label*="${text}"]`);
  async function save(name, text) {
    // A canvas that is being left can take the focus back, so the file is opened and clicked until it has it.
    await vi.waitFor(
      async () => {
        await vscode.openFile(`src/${name}`);
        await page.locator(`.monaco-editor[data-uri$="${name}"]`).click({ timeout: 5000 });
        await page.locator(`.monaco-editor.focused[data-uri$="${name}"]`).waitFor({ timeout: 5000 });
      },
      { timeout: 60_000 },
    );
    await page.keyboard.press('ControlOrMeta+a');
    await enterAtOnce(page, text);
    await page.keyboard.press('ControlOrMeta+s');
    await expect.poll(() => ws.read(`src/${name}`)).toBe(text);
  }

  await vscode.notification('2 workflows have triggers').getByRole('button', { name: 'Review' }).click();
  await vscode.dialog.getByText('src/*.txt').waitFor();
  await vscode.screenshot('triggers-consent');
  await vscode.dialog.getByRole('button', { name: 'Cancel' }).click();
  await vscode.openViewContainer('Baton');
  await vscode.runCommand('View: Focus Problems');
  await save('early.txt', 'bad early');
  await row('Workflows', /^hook.*triggers off/).click();
  await vscode.webview().getByRole('button', { name: 'Enable Triggers' }).click();
  await vscode.dialog.getByRole('button', { name: 'Enable Triggers' }).click();
  await row('Workflows', /next.*2099/).waitFor();
  await inline(row('Workflows', /^lint/), 'Enable Triggers');
  await vscode.dialog.getByRole('button', { name: 'Enable Triggers' }).click();
  await row('Workflows', /^lint.*1 step/).waitFor();

  await save('one.txt', 'bad apple');
  await status('lint is running').waitFor();
  rmSync(ws.path('hold'));
  await problem('bad apple').waitFor();
  await vscode.notification(/lint failed.*bad apple/).waitFor();
  expect(ws.read('ledger')).toBe('src/one.txt\n');
  expect(await page.locator('.monaco-editor.focused[data-uri$="one.txt"]').count()).toBe(1);
  await vscode.screenshot('triggers-failure');
  await vscode.notification('lint failed').getByRole('button', { name: 'Show Log' }).click();
  await vscode.webview().getByRole('tabpanel').getByText('src/one.txt:1:bad apple').first().waitFor();

  await save('two.txt', 'bad pear');
  await problem('bad pear').waitFor();
  await row('Runs', 'two.txt').waitFor();
  expect(await vscode.notification('lint failed').count()).toBe(0);
  await save('one.txt', 'good apple');
  await problem('bad apple').waitFor({ state: 'hidden' });
  await status('lint failed').waitFor({ state: 'hidden' });
  expect(await problem('bad pear').count()).toBe(1);

  await inline(row('Workflows', /^lint/), 'Pause Triggers');
  await row('Workflows', /^lint.*paused/).waitFor();
  await save('two.txt', 'good pear');

  await vscode.setTheme('light');
  await vscode.runCommand('View: Toggle Panel Visibility');
  await row('Workflows', /^hook/).click();
  await vscode.webview().locator('.react-flow__node').first().click();
  await vscode.webview().getByRole('button', { name: 'Copy curl command' }).click();
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(clipboard).toContain('curl');
  await vscode.screenshot('triggers-inspector');
  const curl = await clipboard();
  await promisify(exec)(curl, { env: ws.env });
  await vscode.runCommand('View: Focus Problems');
  await problem('called one').waitFor();
  await problem('called two').waitFor();

  await vscode.runCommand('Baton: Regenerate Webhook Secret…');
  await vscode.quickPickItem('hook').click();
  await vscode.dialog.getByRole('button', { name: 'Regenerate' }).click();
  await expect.poll(clipboard).not.toBe(curl);
  expect(ws.read('ledger')).toBe('src/one.txt\nsrc/two.txt\nsrc/one.txt\n');

  await vscode.runCommand('View: Toggle Panel Visibility');
  await vscode.runCommand('View: Close All Editors');
  await page.locator('iframe.webview:visible').waitFor({ state: 'hidden' });
  await row('Workflows', /^lint/).click();
  await vscode.webview().getByText('Triggers are paused').waitFor();
  await vscode.webview().locator('.react-flow__node[data-id="#start"]').click();
  const another = vscode.webview().getByRole('textbox', { name: 'Pattern', exact: true });
  await typeInto(another, '!src/early.txt', 'Enter');
  await vscode.webview().getByText('When src/*.txt is saved, except src/early.txt').waitFor();
  await vscode.screenshot('triggers-paused');
  await vscode.webview().getByRole('button', { name: 'Unpause' }).click();
  await row('Workflows', /^lint.*1 step/).waitFor();

  await vscode.reloadWindow();
  await vscode.runCommand('View: Focus Problems');
  await problem('bad pear').waitFor();
  await problem('called two').waitFor();
  expect(await problem('bad apple').count()).toBe(0);

  const { url } = await httpServer((_, response) => response.writeHead(429, { 'retry-after': '600' }).end());
  const trigger = { event: 'file.save', pattern: 'src/early.txt' };
  ws.define('upload', { trigger, steps: [{ id: 'put', type: 'http', url, retry: { attempts: 2 } }] });
  await inline(row('Workflows', /^upload/), 'Enable Triggers');
  await vscode.dialog.getByRole('button', { name: 'Enable Triggers' }).click();
  await row('Workflows', /^upload.*1 step/).waitFor();
  await save('early.txt', 'good morning');
  await status('upload is waiting for a rate limit').waitFor();
  await vscode.screenshot('triggers-held');
});
