import { stripVTControlCharacters } from 'node:util';
import type { LogChunk } from '../../model/run/summary.ts';
import type { LogSearch } from './protocol.ts';

const MAX_LINES = 200;
/** The most that one call reads, so that an abandoned search soon stops. */
const MAX_BYTES = 8 * 1024 * 1024;
/** How much of a line that is longer than a chunk is read twice, to find a match across the chunk boundary. */
const OVERLAP = 1000;
const CONTEXT = 80;

/** The lines that hold `query`, in any letter case, from a byte offset on. It holds one chunk at a time. */
export async function searchLog(
  read: (from: number) => Promise<LogChunk>,
  query: string,
  from: number,
): Promise<LogSearch> {
  const wanted = query.toLowerCase();
  const lines: LogSearch['lines'] = [];
  for (let next = from; ;) {
    const { text, start, end, size } = await read(next);
    const whole = end < size ? text.slice(0, text.lastIndexOf('\n') + 1) : text;
    const searched = whole || text;
    next = end - Buffer.byteLength(whole ? text.slice(whole.length) : text.slice(-OVERLAP));
    if (stripVTControlCharacters(searched).toLowerCase().includes(wanted)) {
      let offset = start;
      for (const line of searched.split('\n')) {
        const plain = stripVTControlCharacters(line);
        const at = plain.toLowerCase().indexOf(wanted);
        if (at >= 0 && lines.length === MAX_LINES) return { lines, end: offset, size };
        if (at >= 0) lines.push({ offset, text: plain.slice(Math.max(0, at - CONTEXT), at + wanted.length + CONTEXT) });
        offset += Buffer.byteLength(line) + 1;
      }
    }
    if (end >= size || end === start) return { lines, end: size, size };
    if (next - from >= MAX_BYTES) return { lines, end: next, size };
  }
}
