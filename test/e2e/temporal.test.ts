import { mkdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { sh } from '../support/steps.ts';
import { startTemporal } from '../support/temporal.ts';
import { editorForTest } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

test('a run on Temporal is started, read, approved, rerun and cancelled from the editor', async () => {
  const temporal = await startTemporal();
  const ws = workspace({}, temporal.env());
  onTestFinished(() => temporal.close());
  ws.define('far', [
    sh('where', 'echo "on $PLACE" | tee -a ran'),
    { id: 'gate', type: 'suspend', message: 'Go on?' },
    sh('last', 'test -e ../again || exit 3; touch held; sleep 600'),
  ]);
  // The .vsix has no SDK, so it is put where Baton's advice would install it.
  mkdirSync(join(ws.env.BATON_HOME, 'node_modules'), { recursive: true });
  symlinkSync(resolve('node_modules/@temporalio'), join(ws.env.BATON_HOME, 'node_modules/@temporalio'), 'junction');
  await temporal.worker(ws, { env: { PLACE: 'a worker' } });
  const vscode = await editorForTest({ workspace: ws.root, env: ws.env });
  const { row, inline } = vscode;
  await vscode.openViewContainer('Baton');
  await inline(row('Workflows', 'far'), 'Run Workflow');
  await vscode.webview().locator('[data-step="gate"][data-status="suspended"]').waitFor();
  await vscode.inspect('where');
  await vscode.webview().getByRole('log').getByText('on a worker').waitFor();
  await vscode.screenshot('temporal-waiting');
  await vscode.runCommand('Baton: Show Inbox');
  await vscode.inbox().getByRole('button', { name: 'Approve' }).click();

  await row('Runs', /^far.*Failed/).waitFor();
  ws.write('../again', '');
  await inline(row('Runs', /^far.*Failed/), 'Rerun');
  await vscode.quickPickItem('Start Rerun').click();
  await expect.poll(() => ws.exists('held')).toBe(true);
  await inline(row('Runs', /^far.*Running/), 'Cancel Run');
  await row('Runs', /^far.*Cancelled/).waitFor();
  expect(ws.read('ran')).toBe('on a worker\n');
});
