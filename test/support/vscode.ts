import { basename } from 'node:path';
import { afterAll, beforeAll, beforeEach, inject, onTestFinished } from 'vitest';
import { batonViews } from './vscode-baton.ts';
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
 * Opens `workspace` in a real VS Code with the packaged extension installed. The caller must `close` it, which
 * `editorForFile` and `editorForTest` do.
 */
export async function launch({ workspace, theme = 'dark', viewport, deviceScaleFactor, ...options }: LaunchOptions) {
  const settings = { 'workbench.colorTheme': THEMES[theme].id, ...options.settings };
  const server = await startServer({ installed: inject('installed'), ...options, settings });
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
    ...batonViews({ ...actions, page }),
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
      await page.getByPlaceholder(/^Select Color Theme/).waitFor();
      await actions.enterInQuickInput(label);
      // The box's own tooltip can lie over the middle of the first row.
      await actions.quickPickItem(label).click({ position: { x: 20, y: 10 } });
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

const failureOf = ({ file, name }) =>
  `failed-${basename(file.name, '.test.ts')}-${name.replace(/\W+/g, '-').slice(0, 20)}`;

/**
 * One editor for a file's tests, with a screenshot of each that fails. What `batonViews` gives may be taken from the
 * result at once, and the rest is there from `beforeAll` on. Move to another folder with `openFolder`.
 */
export function editorForFile(options: LaunchOptions) {
  const vscode = {} as Awaited<ReturnType<typeof launch>>;
  beforeAll(async () => void Object.assign(vscode, await launch(options)));
  beforeEach(({ onTestFailed, task }) => onTestFailed(async () => void (await vscode.screenshot(failureOf(task)))));
  afterAll(() => vscode.close?.());
  return Object.assign(vscode, batonViews(vscode));
}

/** An editor that ends with the test, after a screenshot if that failed. */
export async function editorForTest(options: LaunchOptions) {
  const vscode = await launch(options);
  onTestFinished(async ({ task }) => {
    try {
      if (task.result.state === 'fail') await vscode.screenshot(failureOf(task));
    } finally {
      await vscode.close();
    }
  });
  return vscode;
}
