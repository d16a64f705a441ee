import type { CanvasHost, CanvasPage } from '../src/vscode/canvas/protocol.ts';
import { connect, editor as api } from './connect.ts';

export const editor = api;

const page = {} as CanvasPage;

export const host = connect<CanvasHost, CanvasPage>(page);

export function listen(handlers: CanvasPage): void {
  Object.assign(page, handlers);
}
