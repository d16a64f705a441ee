import path from 'node:path';
import type { Page } from 'playwright-core';
import { root } from '../../scripts/paths.mjs';
import { enterAtOnce } from './user-input.ts';

/** What a person does in the workbench. */
export function workbench(page: Page) {
  const quickInput = page.locator('.quick-input-widget .quick-input-box input');
  const quickPickItem = (label: string) =>
    page
      .locator('.quick-input-list .monaco-list-row')
      .filter({ has: page.getByText(label, { exact: true }) })
      .first();
  const dialog = page.locator('.monaco-dialog-box');

  /** Replaces the text of the quick input. A webview that has just loaded may have taken the focus from it. */
  async function enterInQuickInput(text: string, timeout?: number) {
    await quickInput.click({ clickCount: 3, timeout });
    await enterAtOnce(page, text);
  }

  // The list does not refresh when a command or a file becomes known after it opened, so ask again.
  async function pick(text: string, label: string) {
    for (let attempt = 1; ; attempt++) {
      try {
        await page.keyboard.press('F1');
        await enterInQuickInput(text, attempt * 1000);
        await quickPickItem(label).waitFor({ timeout: attempt * 1000 });
        break;
      } catch (error) {
        if (attempt === 12) throw error;
        await page.keyboard.press('Escape');
      }
    }
    await quickPickItem(label).click();
  }

  return {
    quickInput,
    enterInQuickInput,
    quickPickItem,
    dialog,
    /** Runs a command by its whole label in the palette, such as "View: Close All Editors". */
    runCommand: (label: string) => pick(`>${label}`, label),
    openFile: (file: string) => pick(file, path.basename(file)),
    /** Shows a view container of the activity bar, whether or not it is showing already. */
    async openViewContainer(title: string) {
      const tab = page.locator('.activitybar .action-item').filter({ has: page.locator(`a[aria-label^="${title}"]`) });
      if ((await tab.getAttribute('aria-expanded')) !== 'true') await tab.click();
    },
    treeItem: (text: string | RegExp) => page.getByRole('treeitem').filter({ hasText: text }),
    /** A whole toast, with its buttons. */
    notification: (text: string | RegExp) =>
      page.locator('.notifications-toasts .notification-list-item').filter({ hasText: text }),
    answerTrust: (trust: boolean) =>
      dialog.getByRole('button', { name: trust ? /^Yes, I trust/ : /^No, I don't trust/ }).click(),
    /** The page inside the visible editor. */
    webview: () =>
      page
        .frameLocator('iframe.webview.ready:visible:not([src*="purpose=webviewView"])')
        .frameLocator('iframe#active-frame'),
    inbox: () =>
      page.frameLocator('iframe.webview.ready[src*="purpose=webviewView"]').frameLocator('iframe#active-frame'),
    /** Saves `test-results/<name>.png`, and returns its path. */
    async screenshot(name: string) {
      const file = path.join(root, 'test-results', `${name}.png`);
      await page.screenshot({ path: file });
      return file;
    },
  };
}
