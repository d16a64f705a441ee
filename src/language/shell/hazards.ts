import type { Json } from '../../model/json.ts';
import type { Piece } from '../../model/steps/effect.ts';
import { scanCommands } from './scan-commands.ts';
import { VALUE, type Finding, type Flow } from './scan-state.ts';

export interface Hazard {
  /** Which piece is at fault. */
  index: number;
  message: string;
}

export const NUL_MESSAGE = 'A command cannot hold a NUL character. Pass such text through "stdin:".';

/** The command as the scanner reads it, and for each value's offset in that text its piece. */
export function layOut(
  pieces: Piece[],
  rawText: (value: Json) => string,
): { text: string; values: Map<number, { index: number; value: Json }> } {
  let text = '';
  const values = new Map<number, { index: number; value: Json }>();
  for (const [index, piece] of pieces.entries()) {
    if (typeof piece === 'string') text += piece;
    else if (piece.raw) text += rawText(piece.value);
    else {
      values.set(text.length, { index, value: piece.value });
      text += VALUE;
    }
  }
  return { text, values };
}

/** The first message for each value that a finding reaches, by the value's offset. */
export function messagesByOffset(findings: Finding[]): Map<number, string> {
  const found = new Map<number, string>();
  const seen = new Set<Flow>();
  for (const { flow, message } of findings) {
    const waiting: Flow = [flow];
    for (let next; (next = waiting.pop()) !== undefined;) {
      if (typeof next === 'number') found.set(next, found.get(next) ?? message);
      else if (!seen.has(next)) {
        seen.add(next);
        for (const inner of next) waiting.push(inner);
      }
    }
  }
  return found;
}

/** The values that a shell would parse a second time. No value is read, and raw text is taken to be one plain word. */
export function shellHazards(pieces: Piece[]): Hazard[] {
  const withNul = pieces.findIndex((piece) => typeof piece === 'string' && piece.includes(VALUE));
  if (withNul >= 0) return [{ index: withNul, message: NUL_MESSAGE }];
  const { text, values } = layOut(pieces, () => 'raw');
  const messages = messagesByOffset(scanCommands(text).findings);
  return [...values].flatMap(([offset, { index }]) => {
    const message = messages.get(offset);
    return message === undefined ? [] : { index, message };
  });
}
