import { existsSync } from 'node:fs';
import { cp, mkdtemp, readFile, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { format } from 'node:util';
import { build } from 'esbuild';
import { onTestFinished } from 'vitest';
import { extensionHost } from '../../scripts/bundle.mjs';
import { canHaveCodeServer } from '../../scripts/code-server.mjs';
import { cacheFolder } from '../../scripts/cache.mjs';
import { root } from '../../scripts/paths.mjs';
import { openBrowser } from './vscode-browser.ts';
import { isolatedEnv, startServer } from './vscode-server.ts';

const WORKBENCH_NOISE =
  /connection token|Creating a socket|reconnection-grace-time|additional builtin extensions|\[Service Worker\]|No search provider|Canceled: Canceled/;

async function underDesktop({ tests, workspace, scratch }) {
  const { runTests } = await import('@vscode/test-electron');
  await runTests({
    cachePath: cacheFolder,
    extensionDevelopmentPath: root,
    extensionTestsPath: tests,
    extensionTestsEnv: isolatedEnv(scratch),
    launchArgs: [
      workspace,
      '--disable-extensions',
      `--user-data-dir=${path.join(scratch, 'data')}`,
      `--extensions-dir=${path.join(scratch, 'extensions')}`,
    ],
  });
}

async function underCodeServer({ tests, workspace }) {
  const server = await startServer({});
  onTestFinished(server.stop);
  const { browser, page } = await openBrowser();
  onTestFinished(() => browser.close());
  // The extension host's output reaches the page as ('%c INFO', colour, format, ...values).
  let printed = Promise.resolve();
  page.on('console', (message) => {
    if (!message.text().startsWith('%c') || WORKBENCH_NOISE.test(message.text())) return;
    const values = Promise.all(message.args().map((arg) => arg.jsonValue())).catch(() => ['', '', message.text()]);
    printed = printed.then(async () => console.log(format(...(await values).slice(2))));
  });
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  await page.exposeFunction('codeAutomationExit', finish);
  await page.exposeFunction('codeAutomationLog', () => {});
  const remote = (file) => `vscode-remote://${new URL(server.url).host}${encodeURI(file)}`;
  const payload = JSON.stringify([
    ['extensionDevelopmentPath', remote(root)],
    ['extensionTestsPath', remote(tests)],
  ]);
  await page.goto(`${server.url}/?folder=${encodeURIComponent(workspace)}&payload=${encodeURIComponent(payload)}`);
  await finished;
  await printed;
}

const HOSTS = { desktop: underDesktop, 'code-server': underCodeServer };

export const apiHost = process.env.BATON_TEST_VSCODE || (canHaveCodeServer() ? 'code-server' : 'desktop');

/** Calls the `run` that `suite` exports in an extension host, on a copy of examples/. Resolves to "passed", or to why not. */
export async function runInExtensionHost(suite: string) {
  if (!(apiHost in HOSTS)) throw new Error(`BATON_TEST_VSCODE must be ${Object.keys(HOSTS).join(' or ')}.`);
  const scratch = await mkdtemp(path.join(os.tmpdir(), 'baton-api-'));
  onTestFinished(() => rm(scratch, { recursive: true, force: true, maxRetries: 5 }));
  const workspace = path.join(scratch, 'workspace');
  await cp(path.join(root, 'examples'), workspace, {
    recursive: true,
    filter: (file) => !file.endsWith(path.join('.opencode', 'data')),
  });

  // VS Code reports success when the extension host dies midway, so the suite's outcome travels in a file.
  const outcome = path.join(scratch, 'outcome');
  const contents = `
    const finish = (text) => require('node:fs').writeFileSync(${JSON.stringify(outcome)}, text);
    exports.run = () => import(${JSON.stringify(suite)})
      .then((suite) => suite.run())
      .then(() => finish('passed'), (error) => finish(require('node:util').inspect(error)));`;
  // Inside the extension's folder, the suite gets the same `vscode` object as the extension.
  const tests = path.join(root, '.cache/api/suite.cjs');
  await build({ ...extensionHost, stdin: { contents, resolveDir: root }, outfile: tests });

  await HOSTS[apiHost]({ tests, workspace, scratch });
  return existsSync(outcome) ? readFile(outcome, 'utf8') : 'The extension host ended before the suite finished.';
}
