import type { Page } from 'playwright-core';
import { packageExtension } from '../scripts/vsix.mjs';
import { openBrowser } from '../test/support/vscode-browser.ts';
import { installExtensions, startServer } from '../test/support/vscode-server.ts';
import { workbench } from '../test/support/vscode-workbench.ts';
import { scratch, type Row } from './measure.ts';

export type Editor = ReturnType<typeof workbench> & { page: Page; openFolder(folder: string): Promise<unknown> };

interface Options {
  /** Packages to install beside Baton. */
  beside?: string[];
  settings?: Record<string, unknown>;
}

/** Measures in a real VS Code that has the packaged extension. */
export async function* inEditor(
  { beside = [], settings }: Options,
  measure: (vscode: Editor) => AsyncGenerator<Row>,
): AsyncGenerator<Row> {
  const installed = await installExtensions(scratch(), [await packageExtension(), ...beside]);
  const server = await startServer({ installed, settings });
  const { browser, page } = await openBrowser({ frugal: false });
  const vscode = workbench(page);
  const openFolder = (folder: string): Promise<unknown> =>
    page.goto(`${server.url}/?folder=${encodeURIComponent(folder)}`);
  try {
    yield* measure({ ...vscode, page, openFolder });
  } catch (error) {
    await vscode.screenshot('failed-bench');
    throw error;
  } finally {
    await browser.close();
    await server.stop();
  }
}

/** A script for the workbench that sets `window.timing` to the time from the next `event` to the first frame in which `shown` holds. */
export const timeUntil = (shown: string, event = 'keydown'): string =>
  `void (window.timing = new Promise((resolve, reject) => addEventListener('${event}', ({ timeStamp }) => {
  const timer = setInterval(() => {
    if (performance.now() - timeStamp > 30000) reject(new Error(${JSON.stringify(`This never held: ${shown}`)}));
    if (!(${shown})) return;
    clearInterval(timer);
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
  }, 4);
}, { once: true, capture: true })))`;

/** The canvas's document, as the workbench reaches it. A webview is a frame inside a frame. */
export const CANVAS_PAGE =
  "document.querySelector('iframe.webview')?.contentDocument?.querySelector('#active-frame')?.contentDocument";

/** Presses Enter, and gives the time until `shown` holds. */
export async function timeEnter({ page }: Editor, shown: string): Promise<number> {
  await page.evaluate(timeUntil(shown));
  await page.keyboard.press('Enter');
  return page.evaluate<number>('window.timing');
}
