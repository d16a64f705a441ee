import { createBirpc, type BirpcReturn } from 'birpc';
import type * as vscode from 'vscode';
import { messageOf } from '../model/errors.ts';

/** Calls to and from a webview's page. `eventNames` are the page's functions that give no answer. */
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
    serialize: (message: { e?: unknown }) => (message.e ? { ...message, e: messageOf(message.e) } : message),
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
