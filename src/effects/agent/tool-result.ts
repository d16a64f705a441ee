import { createReadStream } from 'node:fs';
import { rm } from 'node:fs/promises';
import type { ToolValue } from '../../agents/opencode/tools/tool-call.ts';
import { stringifyJson, type Json } from '../../model/json.ts';
import type { EffectContext } from '../context.ts';

type Write = (text: string) => void;

/** Passes on only these lines, with their line ends. They count from 1. */
function onlyLines(first: number, count: number, write: Write): Write {
  let line = 1;
  return (text) => {
    for (const piece of text.split(/(?<=\n)/)) {
      if (line >= first && line < first + count) write(piece);
      if (piece.endsWith('\n')) line++;
    }
  };
}

/** Gives a tool's whole result. `also` gets its text, but not that of a file that was read. */
export async function collectResult(value: ToolValue, context: EffectContext, also: Write): Promise<Json> {
  const capture = context.capture();
  const keep: Write = (text) => capture.write(text);
  const both: Write = (text) => [keep, also].forEach((write) => write(text));
  const pipeFile = async (file: string, write: Write): Promise<void> => {
    for await (const text of createReadStream(file, { encoding: 'utf8', signal: context.signal }))
      write(text as string);
  };

  if ('data' in value) {
    both(stringifyJson(value.data));
    const kept = capture.end();
    return typeof kept === 'string' ? value.data : kept;
  }
  if ('text' in value) both(value.text);
  else if (value.temporary) await pipeFile(value.file, both).finally(() => rm(value.file, { force: true }));
  else if (value.firstLine === undefined && value.lines === undefined) await pipeFile(value.file, keep);
  else await pipeFile(value.file, onlyLines(value.firstLine || 1, value.lines ?? Infinity, keep));
  return capture.end();
}
