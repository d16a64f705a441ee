import { createBirpc } from 'birpc';
import type { CanvasHost, CanvasPage, Focus } from '../src/vscode/canvas/protocol.ts';

declare function acquireVsCodeApi(): {
  postMessage(message: unknown): void;
  getState(): Focus | undefined;
  setState(state: Focus): void;
};

/** Its state outlasts a reload of the window. */
export const editor = acquireVsCodeApi();

const page = {} as CanvasPage;

// A call may wait for a person, so none times out.
export const host = createBirpc<CanvasHost, CanvasPage>(page, {
  post: (message) => editor.postMessage(message),
  on: (listener) => addEventListener('message', (event) => void listener(event.data)),
  timeout: -1,
});

export function listen(handlers: CanvasPage): void {
  Object.assign(page, handlers);
}
