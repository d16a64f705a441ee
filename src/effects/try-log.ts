import type { JsonObject } from '../model/json.ts';
import { inMegabytes, limits } from '../model/limits.ts';
import { originalOf } from '../model/originals.ts';
import { secretsAtPaths, unmatchedPaths } from '../model/secrets/paths.ts';
import { isOversize } from '../model/steps/effect.ts';
import type { Masker } from './masker.ts';
import { appender } from './run-files.ts';

const WITHHELD = 'The log is withheld, since it may hold "secretOutputs" that Baton could not read.\n';

/** Otherwise the log has what the outputs do not show. */
const isAllText = (output: JsonObject): boolean =>
  Object.entries(output).every(([name, value]) => !isOversize(value) && !originalOf(output, name)?.base64);

const TAIL_LENGTH = 64 * 1024;
const CUT = `\n[The log leaves out the middle of an output of over ${inMegabytes(limits.outputBytes)}. A file beside the log has all of it.]\n`;

/** A stream that is too large to be an output goes whole to a file of its own, so the log has only its two ends. */
function keepingEnds(write: (text: string) => void): { write: (text: string) => void; end: () => void } {
  let [length, tail] = [0, ''];
  return {
    write(text) {
      const isCut = length > limits.outputBytes;
      length += text.length;
      if (isCut) tail = (tail + text).slice(-TAIL_LENGTH);
      else write(length > limits.outputBytes ? text + CUT : text);
    },
    end: () => void (tail && write(tail)),
  };
}

export interface TryLog {
  /** Opens one stream. Secrets are masked within a stream, also across writes. */
  open(): (text: string) => void;
  /** `output` is what the try gave, if anything. */
  close(output: JsonObject | undefined): void;
}

/** The log of a try. With `secretOutputs`, it waits in memory until their values are known. */
export function openTryLog(pathOf: () => string, masker: Masker, secretOutputs: readonly string[] = []): TryLog {
  const file = appender(pathOf);
  const streams: ReturnType<Masker['stream']>[] = [];
  const held: (() => void)[] = [];
  let [heldLength, closed] = [0, false];

  function release(output: JsonObject | undefined): void {
    if (!output || heldLength > limits.outputBytes || !isAllText(output)) return file.write(WITHHELD);
    if (unmatchedPaths(output, secretOutputs).length > 0) return file.write(WITHHELD);
    masker.add(secretsAtPaths(output, secretOutputs));
    for (const write of held) write();
  }

  return {
    open() {
      const ends = keepingEnds((text) => file.write(text));
      const stream = masker.stream(ends.write);
      streams.push(stream, ends);
      return (text) => {
        if (closed) return;
        if (secretOutputs.length === 0) stream.write(text);
        else if ((heldLength += text.length) <= limits.outputBytes) held.push(() => stream.write(text));
      };
    },
    close(output) {
      closed = true;
      if (heldLength > 0) release(output);
      for (const stream of streams) stream.end();
      file.close();
    },
  };
}
