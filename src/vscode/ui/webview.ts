import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import * as vscode from 'vscode';
import { createBirpc, type BirpcReturn } from 'birpc';
import { codeOf, messageOf } from '../../model/errors.ts';

/** RPC with a webview's page. `eventNames` are the page's functions that have no reply. */
export function connectPage<Page extends object, Host extends object>(
  webview: vscode.Webview,
  host: Host,
  eventNames: (keyof Page)[],
): vscode.Disposable & { page: BirpcReturn<Page, Host> } {
  let subscription: vscode.Disposable | undefined;
  const page = createBirpc<Page, Host>(host, {
    post: (message) => void webview.postMessage(message),
    on: (listener) => (subscription = webview.onDidReceiveMessage(listener)),
    // An Error is empty as JSON.
    serialize: (message: { e?: unknown }) =>
      message.e ? { ...message, e: { message: messageOf(message.e), code: codeOf(message.e) } } : message,
    eventNames,
  });
  return {
    page,
    dispose() {
      subscription?.dispose();
      page.$close();
    },
  };
}

/** The page's HTML. Nothing from a workspace is written into it. */
export function pageHtml(webview: vscode.Webview, assets: vscode.Uri, bundle: string, title: string): string {
  const nonce = randomUUID();
  const address = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource}`,
    `font-src ${webview.cspSource}`,
    // A webview can start a worker only from a blob, so the page fetches the worker's code.
    `connect-src ${webview.cspSource}`,
    'worker-src blob:',
  ].join('; ');
  // Shared chunks are preloaded, so that they are fetched in parallel with the entry bundle.
  const shared = readdirSync(assets.fsPath)
    .filter((name) => /^chunk-.*\.js$/.test(name))
    .map((name) => `<link rel="modulepreload" nonce="${nonce}" href="${address(name)}">`);
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${title}</title>
    <link rel="stylesheet" href="${address(`${bundle}.css`)}">
    ${shared.join('')}
  </head>
  <body>
    <div id="root"></div>
    <script type="module" nonce="${nonce}" src="${address(`${bundle}.js`)}"></script>
  </body>
</html>`;
}
