import type { Oversize } from '../../model/steps/effect.ts';
import type { EffectContext } from '../context.ts';

export interface StepOutput {
  write: (text: string) => void;
  end: () => string | Oversize;
}

/** Sends one stream of a command to the log, and keeps it as an output. */
export function openOutput(context: EffectContext): StepOutput {
  const capture = context.capture();
  let log: ((text: string) => void) | undefined;
  return {
    write(text) {
      (log ??= context.openLog())(text);
      capture.write(text);
    },
    end() {
      const text = capture.end();
      return typeof text === 'string' ? withoutTrailingNewlines(text) : text;
    },
  };
}

function withoutTrailingNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\n') end -= text[end - 2] === '\r' ? 2 : 1;
  return text.slice(0, end);
}
