import { afterAll, beforeAll, expect, test } from 'vitest';
import { typeInto } from '../support/user-input.ts';
import { editorForFile } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';

const MARKUP = '<img src=x class=injected>';

const SHIP = `{
  // Keep this comment.
  "description": "${MARKUP}",
  "steps": [
    { "id": "${MARKUP}", "type": "shell", "command": "echo '${MARKUP}'" },
    { "id": "each", "type": "iterator", "items": [1], "runSteps": [
      { "id": "inner", "type": "shell", "description": "${MARKUP}", "command": "echo in" },
    ] },
    { "id": "gate", "type": "suspend", "message": "Ship ${MARKUP}?" },
  ],
  "finally": [{ "id": "tidy", "type": "shell", "command": "echo tidy" }],
}
`;

const CODE = `import { writeFileSync } from 'node:fs';
writeFileSync('loaded', '');
export default { id: 'coded', steps: ['api', 'web'].map((id) => ({ id, type: 'shell', command: 'echo ' + id })) };
`;

const FILE = '.opencode/workflows/ship.jsonc';
const ws = workspace({ [FILE]: SHIP, '.opencode/workflows/coded.ts': CODE }, {}, afterAll);
const vscode = editorForFile({ workspace: ws.root });
const { canvas, node, button, open, look } = vscode;

const inspected = (id) => canvas().getByLabel('Inspector').getByRole('heading', { name: id, exact: true }).waitFor();
const line = (text) => vscode.page.locator('.view-line', { hasText: text });

async function expectAccessible(screen) {
  expect(await look(`page-${screen}`)).toContain('color-contrast');
}

beforeAll(() => vscode.openViewContainer('Baton'));

test('JSONC is edited beside its text, and the selection follows both ways', async () => {
  await open('ship');
  await node('gate').waitFor();
  await vscode.page.getByRole('button', { name: 'Open Text to the Side' }).click();
  await line('"inner"').click({ position: { x: 2, y: 5 } });
  await inspected('inner');
  await vscode.page.keyboard.press('ArrowUp');
  await inspected('each');
  await vscode.page.keyboard.press('ArrowUp');
  await inspected(MARKUP);
  await vscode.screenshot('page-beside');

  await button('Close inspector').click();
  await button('Fit to view').click();
  await node('tidy').click();
  await typeInto(canvas().getByRole('textbox', { name: 'Command', exact: true }), 'echo done');
  await vscode.page.keyboard.press('Control+s');
  await expect.poll(() => ws.read(FILE)).toBe(SHIP.replace('echo tidy', 'echo done'));
  await vscode.page.getByRole('tab', { name: 'ship.jsonc' }).last().click();
  await vscode.page.locator('.statusbar').getByText('Ln 11, Col 15').waitFor();
});

test('the graph is exported as Mermaid and as SVG', async () => {
  await open('ship');
  await button('Export').click();
  await vscode.page.locator('.quick-input-list').getByText('Mermaid').click();
  await line('--> gate').waitFor();
  await vscode.runCommand('View: Revert and Close Editor');

  await node('gate').click();
  await vscode.runCommand('Baton: Export as SVG…');
  await expect.poll(() => vscode.quickInput.inputValue()).toMatch(/ship\.svg$/);
  await vscode.page.keyboard.press('Enter');
  await vscode.notification('Saved ship.svg').waitFor();
  const page = await vscode.page.context().browser().newPage();
  await page.goto(`data:image/svg+xml,${encodeURIComponent(ws.read('ship.svg'))}`);
  expect(await page.locator('text').allTextContents()).toEqual(expect.arrayContaining(['Start', 'inner', MARKUP]));
  expect(await page.locator('parsererror, img, foreignObject').count()).toBe(0);
  await page.screenshot({ path: 'test-results/page-export.png' });
  await page.close();
});

test('a run shows markup as text, hides no step, and passes axe in each theme', async () => {
  await open('ship');
  await button('Run').click();
  const question = canvas().getByRole('region', { name: 'gate is waiting' });
  await question.getByText(`Ship ${MARKUP}?`).waitFor();
  const graph = await canvas().locator('.react-flow').boundingBox();
  expect((await question.boundingBox()).y).toBeGreaterThanOrEqual(graph.y + graph.height - 1);
  await vscode.runCommand('Notifications: Clear All Notifications');
  await node(MARKUP).click();

  for (const theme of ['dark', 'light', 'high-contrast']) {
    if (theme !== 'dark') await vscode.setTheme(theme);
    await canvas().locator(`body.vscode-${theme}`).waitFor({ state: 'attached' });
    await canvas().getByRole('tab', { name: 'Output' }).click();
    await canvas().getByRole('log').getByText(MARKUP).waitFor();
    await expectAccessible(`run-${theme}`);
    await canvas().getByRole('tab', { name: 'Settings' }).click();
    await button('Add step').click();
    await canvas().getByRole('listbox').getByRole('option', { name: 'Agent', exact: true }).waitFor();
    await expectAccessible(`palette-${theme}`);
    await vscode.page.keyboard.press('Escape');
    await expectAccessible(`inspector-${theme}`);
  }
  expect(await canvas().locator('.injected').count()).toBe(0);
  await vscode.setTheme('dark');
});

test('nothing overflows a pane of 400 pixels', async () => {
  const size = vscode.page.viewportSize();
  await vscode.runCommand('View: Toggle Primary Side Bar Visibility');
  await vscode.page.setViewportSize({ ...size, width: 448 });
  const overflowing = () =>
    canvas()
      .locator('.toolbar *, .inspector *, .palette, .banners *')
      .evaluateAll((all) => all.filter((one) => one.getBoundingClientRect().right > 400.5).map((one) => one.outerHTML));
  await expect.poll(overflowing).toEqual([]);
  await vscode.screenshot('page-narrow');
  await button('Add step').click();
  await canvas().getByRole('listbox').getByRole('option', { name: 'Agent', exact: true }).waitFor();
  expect(await overflowing()).toEqual([]);
  await vscode.screenshot('page-narrow-palette');
  await vscode.page.setViewportSize(size);
  await vscode.openViewContainer('Baton');
});

test('code is drawn only once it is enabled, cannot be edited, and shows its run', async () => {
  await open('coded');
  await button('Enable').waitFor();
  await expectAccessible('enable');
  expect(ws.exists('loaded')).toBe(false);
  await button('Enable').click();
  await node('web').click();
  await canvas().getByText('View only').waitFor();
  expect(await button('Add step').isDisabled()).toBe(true);
  await button('Run').click();
  await canvas().locator('[data-step="web"][data-status="completed"]').waitFor();
  await vscode.screenshot('page-code');
});

test('the walkthrough leads to a starter', async () => {
  await vscode.runCommand('Baton: Get Started');
  await vscode.page.getByText('Create Hello').click();
  await vscode.page.getByText('The name to run it by').waitFor();
  expect(await vscode.quickInput.inputValue()).toBe('hello');
  await vscode.page.keyboard.press('Escape');
});

test('a new workflow takes a starter and a name that is free', async () => {
  await vscode.runCommand('Baton: New Workflow…');
  await vscode.quickPickItem('Blank').waitFor();
  await vscode.screenshot('page-starters');
  await vscode.quickPickItem('Blank').click();
  await vscode.page.getByText('The name to run it by').waitFor();
  await vscode.enterInQuickInput('Ship');
  await vscode.page.locator('.quick-input-message').getByText('There is already a workflow called Ship.').waitFor();
  await vscode.enterInQuickInput('fresh');
  await vscode.page.getByText('The name to run it by').waitFor();
  await vscode.page.keyboard.press('Enter');
  await button('Add the first step').waitFor();
  await expectAccessible('blank');
  expect(vscode.consoleLog.filter((entry) => /violates.*Content Security Policy/.test(entry))).toEqual([]);
});
