import { expect, test } from 'vitest';
import { enterAtOnce } from '../support/user-input.ts';
import { editorForTest } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const CODE = 'api/.opencode/workflows/stamp.ts';
const code = (word) =>
  `const word: string = '${word}';\nexport default { name: process.env.TITLE, steps: [{ id: 'a', type: 'shell', command: 'touch ' + word }] };\n`;

test('each folder of a window has its own workflows, and one in TypeScript waits to be enabled', async () => {
  const ws = workspace({
    [CODE]: code('one'),
    'web/.opencode/workflows/site.yaml': 'steps:\n  - { id: a, type: shell, command: touch built }\n',
    'both.code-workspace': JSON.stringify({ folders: [{ path: 'api' }, { path: 'web' }] }),
  });
  const vscode = await editorForTest({ workspace: ws.path('both.code-workspace') });
  await vscode.openViewContainer('Baton');
  const row = (name) =>
    vscode
      .treeItem(name)
      .filter({ hasText: /\d step|not enabled/ })
      .first();
  const press = (name, action) => vscode.inline(row(name), action);

  await press('stamp', 'Run Workflow');
  const enable = vscode.dialog.getByRole('button', { name: 'Enable and Run' });
  await enable.waitFor();
  await vscode.screenshot('enable-prompt');
  await enable.click();
  await expect.poll(() => ws.exists('api/one')).toBe(true);

  await press('stamp', 'Open as Text');
  await vscode.page.locator('.view-line', { hasText: 'const' }).click();
  await vscode.page.keyboard.press('Home');
  await enterAtOnce(vscode.page, "process.env.TITLE = 'Saved'; ");
  await vscode.runCommand('File: Save');
  await expect.poll(() => row('stamp').textContent()).toContain('Saved');
  await press('site', 'Run Workflow');
  await expect.poll(() => ws.exists('web/built')).toBe(true);

  ws.write(CODE, code('two'));
  await expect.poll(() => row('stamp').textContent()).toContain('not enabled');
  await vscode.setTheme('light');
  await row('stamp').hover();
  await vscode.screenshot('not-enabled');
  await press('stamp', 'Enable Workflow');
  await expect.poll(() => row('stamp').textContent()).toContain('1 step');
});
