import { isUtf8 } from 'node:buffer';
import { count } from '../model/format.ts';
import { mapValues, type JsonObject } from '../model/json.ts';
import { limits } from '../model/limits.ts';
import { isBytes, originalsFor, type Original } from '../model/originals.ts';
import type { Oversize } from '../model/steps/effect.ts';
import type { Capture, EffectContext } from './context.ts';

export type Captured = { text: string | Oversize; original?: Original };

export interface ByteCapture {
  write(bytes: Uint8Array): void;
  end(): Captured;
}

/** Bytes that are not UTF-8 are kept as they are, and get a text that is only for reading. */
function decode(bytes: Buffer): Captured {
  if (isUtf8(bytes)) return { text: bytes.toString() };
  const text = bytes.includes(0) ? `(${count(bytes.length, 'byte')} that are not text)` : bytes.toString();
  return { text, original: { base64: bytes.toString('base64') } };
}

/** Collects what a program, a file or a server gives, in bounded memory. */
export function captureBytes(context: Pick<EffectContext, 'capture'>): ByteCapture {
  let pieces: Uint8Array[] = [];
  let size = 0;
  let oversize: Capture | undefined;
  return {
    write(bytes) {
      pieces.push(bytes);
      if ((size += bytes.length) <= limits.outputBytes) return;
      oversize ??= context.capture();
      for (const piece of pieces) oversize.write(piece);
      pieces = [];
    },
    end: () => (oversize ? { text: oversize.end() } : decode(Buffer.concat(pieces))),
  };
}

/** Outputs with these names, and their originals. */
export function outputsOf(all: Record<string, Captured>): JsonObject {
  const each = <Value>(pick: (one: Captured) => Value): Record<string, Value> => mapValues(all, pick);
  return { ...each(({ text }) => text), ...originalsFor(each(({ original }) => original)) };
}

/** What to write for a field that takes text or bytes. */
export function bytesOr<Text>(value: unknown, otherwise: () => Text): Buffer | Text {
  return isBytes(value) ? Buffer.from(value.$batonBytes, 'base64') : otherwise();
}
