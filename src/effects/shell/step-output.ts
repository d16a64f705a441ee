import { StringDecoder } from 'node:string_decoder';
import { trimmed } from '../../model/originals.ts';
import { captureBytes, type Captured } from '../capture-bytes.ts';
import type { EffectContext } from '../context.ts';

export interface StepOutput {
  write: (bytes: Buffer) => void;
  end: () => Captured;
}

/** Sends one stream of a command to the log and to `onText`, and keeps it as an output. */
export function openOutput(context: EffectContext, onText: (text: string) => void): StepOutput {
  const capture = captureBytes(context);
  const decoder = new StringDecoder();
  let log: ((text: string) => void) | undefined;
  const show = (text: string): void => {
    if (text === '') return;
    (log ??= context.openLog())(text);
    onText(text);
  };
  return {
    write(bytes) {
      show(decoder.write(bytes));
      capture.write(bytes);
    },
    end() {
      show(decoder.end());
      const whole = capture.end();
      return typeof whole.text === 'string' && !whole.original ? trimmed(whole.text) : whole;
    },
  };
}
