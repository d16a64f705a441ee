import axe from 'axe-core';
import { expect } from 'vitest';
import { readFirst } from './user-input.ts';

const ANSWERS = /^(Approve|Reject|Answer)/;

/** What a person does in Baton's own views. Nothing here reads `vscode` until it is called. */
export function batonViews(vscode) {
  const canvas = () => vscode.webview();
  const button = (name) => canvas().getByRole('button', { name, exact: true });
  const rows = (view, text) =>
    vscode.page.getByRole('tree', { name: view }).getByRole('treeitem').filter({ hasText: text });
  /** Two starts in quick succession count as a double click. */
  let clickedAt = 0;

  /** VS Code would ask about a file whose save has not ended yet. */
  async function closeAll() {
    await vscode.page.locator('.tab.dirty').first().waitFor({ state: 'detached' });
    await vscode.runCommand('View: Close All Editors');
  }

  return {
    canvas,
    node: (id) => canvas().locator(`[data-step="${id}"]`),
    nodeIs: (id, status) => canvas().locator(`[data-step="${id}"][data-status="${status}"]`).waitFor(),
    edge: (from, to) => canvas().locator(`.react-flow__edge[data-id="${from}->${to}"]`),
    button,
    /** Brings the whole graph into view, and clicks the title of a box. */
    async inspect(id) {
      await button('Fit to view').click();
      await canvas().locator(`.react-flow__node[data-id="${id}"] strong`).first().click();
    },
    inspector: () => canvas().getByRole('complementary', { name: 'Inspector' }),
    terminal: () => vscode.page.locator('.terminal-editor .xterm-rows:visible'),
    rows,
    row: (view, text) => rows(view, text).first(),
    /** Clicks a button that a row of a tree shows under the mouse. */
    async inline(item, title) {
      const again = title.startsWith('Run') && Date.now() - clickedAt < 600;
      if (again || ANSWERS.test(title)) await readFirst(item);
      await item.hover();
      await item.getByRole('button', { name: title }).click();
      clickedAt = Date.now();
    },
    /** Reads a toast, and clicks one of its answers. */
    async answerToast(text, title) {
      await readFirst(vscode.notification(text));
      await vscode.notification(text).getByRole('button', { name: title, exact: true }).click();
    },
    /** Runs one of Baton's commands, and answers its pickers. */
    async choose(command, ...labels) {
      await vscode.runCommand(`Baton: ${command}`);
      for (const label of labels) {
        if (ANSWERS.test(command)) await readFirst(vscode.quickPickItem(label));
        await vscode.quickPickItem(label).click();
      }
    },
    async closeEditors() {
      await closeAll();
      await vscode.page.locator('.tabs-container .tab').first().waitFor({ state: 'detached' });
    },
    /** Opens a workflow from its tree, as the only editor. */
    async open(title) {
      await closeAll();
      await vscode.treeItem(title).first().click();
    },
    /** Saves a screenshot, and expects axe to find no fault in the page. Gives the rules that it passed. */
    async look(name, frame = canvas()) {
      const body = frame.locator('body');
      if (!(await body.evaluate(() => 'axe' in globalThis))) await body.evaluate(axe.source);
      const { violations, passes } = await body.evaluate(() => globalThis.axe.run({ preload: false }));
      await vscode.screenshot(name);
      const found = violations.flatMap(({ id, nodes }) => nodes.map((at) => `${id} ${at.target} ${at.failureSummary}`));
      expect.soft(found, name).toEqual([]);
      return passes.map(({ id }) => id);
    },
  };
}

/** Settings under which the `terminal` can be read and closed. */
export const READABLE_TERMINAL = {
  'terminal.integrated.gpuAcceleration': 'off',
  'terminal.integrated.confirmOnKill': 'never',
};

/** Settings under which a text editor adds nothing to what is typed. */
export const AS_TYPED = {
  'editor.autoClosingBrackets': 'never',
  'editor.autoClosingQuotes': 'never',
  'editor.autoSurround': 'never',
};
