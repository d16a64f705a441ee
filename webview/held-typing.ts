import type { Box } from '../src/diagram/diagram.ts';
import type { HeldText } from '../src/vscode/canvas/protocol.ts';
import { host } from './host.ts';

const held = new Map<object, HeldText>();

/** Gives the extension a copy of what `owner` cannot write yet, since a page is not told that it closes. No `text` withdraws it. */
export function holdTyping(owner: object, box: Box, text: string | undefined): void {
  if ((text || undefined) === held.get(owner)?.text) return;
  if (text) held.set(owner, { step: box.kind === 'start' ? 'Start' : box.name, text });
  else held.delete(owner);
  void host.holdTyping([...held.values()]);
}
