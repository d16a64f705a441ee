import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../support/free-port.ts';
import { call } from '../support/model.ts';
import { offlineOpenCode } from '../support/opencode.ts';
import { clickTwice } from '../support/user-input.ts';
import { READABLE_TERMINAL } from '../support/vscode-baton.ts';
import { editorForTest } from '../support/vscode.ts';
import { workspace } from '../support/workspace.ts';
import { post, stamped } from '../triggers/webhook-scene.ts';

const TRIAGE = `id: triage
title: Triage new tickets
instructions: Read the ticket, find the code that it concerns, and say how urgent it is.
agent: plan
tools: [read, grep]
triggers:
  - webhook: true
  - schedule: { type: once, at: '2099-01-31T09:30' }
`;
const CHANGED = TRIAGE.replace('how urgent it is', 'who should take it');
const NOTES = `title: Weekly release notes
instructions: Draft release notes from what was merged this week.
skills: [house-style]
`;
const SUMMARY = `Ticket 481 is **urgent**: checkout fails for an empty coupon.

- The cause is in \`src/cart/coupon.ts\`.
- The report quotes <b>Invalid code</b> and [a fix](command:workbench.action.closeAllEditors).`;

test('a playbook goes from a chat to a draft, a file, a signed webhook and a summary on its page', async () => {
  const ws = workspace({ '.opencode/workflows/.keep': '' });
  const file = path.join(ws.root, '.opencode/workflows/triage.yaml');
  // Naming the chat would use up a scripted reply.
  const opencode = await offlineOpenCode({ agent: { title: { disable: true } } });
  onTestFinished(() => opencode.close());
  const { model } = opencode;
  const vscode = await editorForTest({
    workspace: ws.root,
    env: opencode.env,
    settings: {
      'baton.webhookPort': await freePort(),
      ...READABLE_TERMINAL,
    },
  });
  const { page, canvas, terminal, look } = vscode;
  const card = (name = 'Triage new tickets') => canvas().getByRole('article', { name });
  const press = (name, within = card()) => within.getByRole('button', { name, exact: true }).click();
  const stateIs = (text, within = card()) => within.getByText(text, { exact: true }).waitFor();
  const tab = (text) => page.locator('.tabs-container .tab').filter({ hasText: text });

  async function say(words) {
    await page.keyboard.type(words);
    await terminal().getByText(words).waitFor();
    await page.keyboard.press('Enter');
  }

  async function confirm(previewed, words) {
    const [, token] = /"token":\s*"(\w+)"/.exec(model.requests(previewed).at(-1).results.at(-1));
    model.on(words, call('create_workflow', { token }), 'It is saved.');
    await say(words);
    await terminal().getByText('Allow once').waitFor();
    await vscode.screenshot('playbooks-consent');
    await page.keyboard.press('Enter');
  }

  async function copiedSecret(old) {
    const read = async () => /Bearer ([^']+)/.exec(await page.evaluate(() => navigator.clipboard.readText()))?.[1];
    await expect.poll(read, { timeout: 30_000 }).not.toBe(old);
    return read();
  }

  await vscode.openViewContainer('Baton');
  await vscode.runCommand('Baton: Show Playbooks');
  await canvas().getByText('No playbooks yet').waitFor();
  await look('playbooks-empty');
  await press('Add Playbook', canvas());
  await vscode.notification('Tell the designer your task').waitFor();
  await terminal().getByText('Ask anything').waitFor();
  model.on('Triage each ticket', call('preview_workflow', { text: TRIAGE }), 'Shall I save it?');
  await say('Triage each ticket');
  await canvas().getByText('Nothing is saved').waitFor();
  await canvas().locator('[data-step="run"]').waitFor();
  expect(await canvas().getByRole('region', { name: 'The whole draft' }).textContent()).toBe(TRIAGE);
  await terminal().getByText('Shall I save it?').waitFor();
  await vscode.screenshot('playbooks-draft');
  expect(await canvas().getByRole('button', { name: 'Run', exact: true }).isDisabled()).toBe(true);
  expect(existsSync(file)).toBe(false);

  // Typing goes on with no click, so no view has taken the focus.
  await confirm('Triage each ticket', 'Yes please');
  await canvas().getByText('View only').waitFor();
  await terminal().getByText('It is saved.').waitFor();
  await expect.poll(() => tab('triage.yaml').count()).toBe(1);
  expect(readFileSync(file, 'utf8')).toBe(TRIAGE);
  await vscode.treeItem('Triage new tickets').locator('.codicon-notebook').waitFor();

  model.on('Name an owner', call('preview_workflow', { text: CHANGED, replaces: 'triage' }), 'Like this?');
  await say('Name an owner');
  // The change is at the end of a long line, which must wrap to be seen.
  await page
    .locator('.monaco-diff-editor .view-line')
    .filter({ hasText: /should/, hasNotText: 'instructions' })
    .waitFor();
  await terminal().getByText('Like this?').waitFor();
  await vscode.screenshot('playbooks-diff');
  await confirm('Name an owner', 'That is right');
  await tab('(Draft)').waitFor({ state: 'detached' });
  expect(readFileSync(file, 'utf8')).toBe(CHANGED);

  model.on('Now a loop', call('preview_workflow', { text: 'id: tidy\nphases: [{ id: sweep }]\n' }), 'A loop.');
  await say('Now a loop');
  await canvas().getByText('sweep', { exact: true }).waitFor();
  await canvas().getByText('Nothing is saved').waitFor();
  await terminal().getByText('A loop.').waitFor();

  await vscode.runCommand('View: Close All Editors');
  await tab('').first().waitFor({ state: 'detached' });
  writeFileSync(path.join(path.dirname(file), 'weekly-notes.yaml'), NOTES);
  await vscode.runCommand('Baton: Show Playbooks');
  await stateIs('Active');
  await card()
    .getByText(/next .*2099/)
    .waitFor();
  await stateIs('Not ready', card('Weekly release notes'));
  await card('Weekly release notes').getByText('no skill "house-style"').waitFor();

  const url = await card().locator('.address').innerText();
  const body = '{"ticket":481}';
  const send = async (secret) => (await post(url, body, stamped(secret, body))).status;
  await press('Copy Example');
  const first = await copiedSecret(undefined);
  expect(await card().textContent()).not.toContain(first);
  model.on('Read the ticket', SUMMARY);
  expect(await send(first)).toBe(202);
  await card().getByText('<b>Invalid code</b>').waitFor();
  await stateIs('Completed');
  expect(await card().getByRole('link').count()).toBe(0);
  await look('playbooks-dark');

  await press('Regenerate');
  await vscode.dialog.getByRole('button', { name: 'Regenerate' }).click();
  const second = await copiedSecret(first);
  expect(await send(first)).toBe(401);

  await press('Pause');
  await stateIs('Paused');
  expect(await send(second)).not.toBe(202);
  await vscode.setTheme('light');
  await card().getByText('Example', { exact: true }).click();
  await look('playbooks-light');
  await press('Resume');
  await stateIs('Active');
  model.on('Read the ticket', 'No ticket came with this run.');
  await clickTwice(card().getByRole('button', { name: 'Run', exact: true }));
  await card().getByText('No ticket came').waitFor();
  const runs = await (await ws.open({ env: vscode.env })).runs({ workflowId: 'triage' });
  expect(runs.filter(({ source }) => source !== 'webhook')).toHaveLength(1);

  await press('Archive');
  await card().waitFor({ state: 'detached' });
  await canvas().getByLabel('Show archived (1)').click();
  await stateIs('Archived');
  await card().getByText('No ticket came').waitFor();
  const size = page.viewportSize();
  await page.setViewportSize({ ...size, width: 720 });
  await look('playbooks-narrow');
  expect(
    await canvas()
      .locator('html')
      .evaluate((html) => html.scrollWidth - html.clientWidth),
  ).toBe(0);
  await page.setViewportSize(size);
  await press('Restore');
  await stateIs('Active');

  await press('Open Latest Run');
  await terminal().getByText('No ticket came').waitFor();
  await tab('Playbooks').click();
  await press('Open Setup Chat');
  await terminal().getByText('That is right').waitFor();
}, 240_000);
