import type { CanvasHost, CanvasPage } from '../src/vscode/canvas/protocol.ts';
import { connect } from './connect.ts';

const page = {} as CanvasPage;

export const host = connect<CanvasHost, CanvasPage>(page);

export function listen(handlers: CanvasPage): void {
  Object.assign(page, handlers);
}
