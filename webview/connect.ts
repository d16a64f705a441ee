import { createBirpc, type BirpcReturn } from 'birpc';
import type { Focus } from '../src/vscode/canvas/protocol.ts';

declare function acquireVsCodeApi(): {
  postMessage(message: unknown): void;
  getState(): Focus | undefined;
  setState(state: Focus): void;
};

/** Its state survives a reload of the window. */
export const editor = acquireVsCodeApi();

// VS Code would select all once more when the key reaches it, by which time the next keys may have been typed.
document.addEventListener('keydown', (event) => {
  const { target, key, ctrlKey, metaKey, shiftKey, altKey } = event;
  const command = navigator.userAgent.includes('Macintosh') ? metaKey : ctrlKey;
  const isText = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  if (!isText || !command || shiftKey || altKey || key.toLowerCase() !== 'a') return;
  event.preventDefault();
  event.stopPropagation();
  target.select();
});

/** A call may wait for a person, so none times out. */
export function connect<Host extends object, Page extends object>(page: Page): BirpcReturn<Host, Page> {
  return createBirpc<Host, Page>(page, {
    post: (message) => editor.postMessage(message),
    on: (listener) => addEventListener('message', (event) => void listener(event.data)),
    deserialize: (message: { e?: object }) =>
      message.e ? { ...message, e: Object.assign(new Error(), message.e) } : message,
    timeout: -1,
  });
}
