import { inject } from 'vitest';
import { openBrowser } from './vscode-browser.ts';
import { startServer, type ServerOptions } from './vscode-server.ts';
import { workbench } from './vscode-workbench.ts';

const THEMES = {
  dark: { id: 'Dark Modern', label: 'Dark Modern', className: 'vs-dark' },
  light: { id: 'Light Modern', label: 'Light Modern', className: 'vs' },
  'high-contrast': { id: 'Default High Contrast', label: 'Dark High Contrast', className: 'hc-black' },
};

interface LaunchOptions extends ServerOptions {
  workspace: string;
  theme?: keyof typeof THEMES;
  viewport?: { width: number; height: number };
  deviceScaleFactor?: number;
}

/**
 * Opens `workspace` in a real VS Code with the packaged extension installed. Starting is slow: launch once for a file
 * of tests, move on with `openFolder`, and `close` at the end.
 */
export async function launch({ workspace, theme = 'dark', viewport, deviceScaleFactor, ...options }: LaunchOptions) {
  const settings = { 'workbench.colorTheme': THEMES[theme].id, ...options.settings };
  const server = await startServer({ vsix: inject('vsix'), ...options, settings });
  const { browser, page } = await openBrowser({ viewport, deviceScaleFactor });
  const actions = workbench(page);
  const consoleLog: string[] = [];
  page.on('console', (message) => consoleLog.push(`${message.type()}: ${message.text()}`));
  page.on('pageerror', (error) => consoleLog.push(`pageerror: ${error.message}`));

  async function ready() {
    await page.waitForFunction(() => performance.getEntriesByName('code/didStartWorkbench').length > 0, null, {
      timeout: 120_000,
    });
    await page.locator('.activitybar .action-item').first().waitFor();
  }

  const vscode = {
    ...actions,
    page,
    /** Everything the workbench and its webviews have logged. */
    consoleLog,
    /** The extension host's environment. A CLI started with it shares the editor's runs. */
    env: server.env,
    /** Opens another folder in the same window, with a new extension host. */
    async openFolder(folder: string) {
      await page.goto(
        `${server.url}/?${folder.endsWith('.code-workspace') ? 'workspace' : 'folder'}=${encodeURIComponent(folder)}`,
      );
      await ready();
    },
    async reloadWindow() {
      await Promise.all([
        page.waitForEvent('load', { timeout: 120_000 }),
        actions.runCommand('Developer: Reload Window'),
      ]);
      await ready();
    },
    async setTheme(next: keyof typeof THEMES) {
      const { label, className } = THEMES[next];
      await actions.runCommand('Preferences: Color Theme');
      await page.getByPlaceholder(/^Select Color Theme/).fill(label);
      await actions.quickPickItem(label).click();
      await actions.quickInput.waitFor({ state: 'hidden' });
      await page.locator(`.monaco-workbench.${className}`).waitFor();
    },
    async close() {
      await browser.close();
      await server.stop();
    },
  };
  try {
    await vscode.openFolder(workspace);
  } catch (error) {
    await vscode.close();
    throw error;
  }
  return vscode;
}
