import { afterAll, expect, test } from 'vitest';
import { sh } from '../support/steps.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const ws = workspace({}, {}, afterAll);
const condition = "{{steps.branch.stdout == 'main'}}";
ws.define('ship', {
  name: 'Deliver',
  steps: [sh('branch', 'echo topic'), sh('deploy', './deploy.sh', { condition }), sh('tell', 'echo done')],
});
const vscode = editorForFile({ workspace: ws.root });

test('a skipped step says why, on the canvas and in the Runs view', async () => {
  const reason = `steps.branch.stdout is "topic", so ${condition} is false`;
  await vscode.openViewContainer('Baton');
  await vscode.open('Deliver');
  await vscode.button('Run').click();
  await vscode.nodeIs('tell', 'completed');
  await vscode.node('deploy').getByText(reason.replace('steps.', '')).click();
  expect(await vscode.canvas().getByLabel('Why it was skipped').textContent()).toBe(reason);
  const run = vscode.row('Runs', 'Completed');
  if ((await run.getAttribute('aria-expanded')) === 'false') await run.locator('.monaco-tl-twistie').click();
  await vscode.row('Runs', reason).waitFor();
  await vscode.look('skipped-dark');
  await vscode.setTheme('light');
  await vscode.look('skipped-light');
});
