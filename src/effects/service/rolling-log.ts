import { appendFileSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { limits } from '../../model/limits.ts';

const DROPPED = '[Earlier lines were dropped, since a service keeps only the end of its log.]\n';

/** A log that keeps its end. It is opened for each write, since masking a run's logs again replaces their files. */
export function rollingLog(file: string): (text: string) => void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  let size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  return (text) => {
    try {
      appendFileSync(file, text, { mode: 0o600 });
      if ((size += Buffer.byteLength(text)) <= limits.serviceLogBytes) return;
      const end = readFileSync(file).subarray(-limits.serviceLogBytes / 2);
      const kept = Buffer.concat([Buffer.from(DROPPED), end.subarray(end.indexOf('\n') + 1)]);
      writeFileSync(`${file}.draft`, kept, { mode: 0o600 });
      renameSync(`${file}.draft`, file);
      size = kept.length;
    } catch {
      // A full disk costs the service its log, and no more.
    }
  };
}
