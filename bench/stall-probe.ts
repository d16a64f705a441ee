import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch, type Row } from './measure.ts';
import { packageSmall } from './small-extension.ts';

const MOST_MS = 50;

/** Extensions share one thread, so this one feels whatever Baton does there. Ten times a second it notes its longest wait. */
const probe = (file: string): string => `exports.activate = () => {
  const notes = require('node:fs').createWriteStream(${JSON.stringify(file)}, { flags: 'a' });
  let [last, longest] = [performance.now(), 0];
  setInterval(() => {
    const now = performance.now();
    [last, longest] = [now, Math.max(longest, now - last)];
  }, 1);
  setInterval(() => {
    notes.write(Date.now() + ' ' + longest + '\\n');
    longest = 0;
  }, 100);
};`;

function longestWait(file: string, since: number): number {
  const notes = readFileSync(file, 'utf8').trim().split('\n');
  const waits = notes.map((note) => note.split(' ').map(Number)).flatMap(([at, wait]) => (at! > since ? wait! : []));
  if (waits.length === 0) throw new Error('The probe noted nothing.');
  return Math.max(...waits);
}

interface StallProbe {
  /** The package to install beside Baton. */
  extension: string;
  longestStall(during: string, since: number): Row;
}

export async function stallProbe(): Promise<StallProbe> {
  const notes = join(scratch(), 'waits');
  const manifest = { name: 'probe', activationEvents: ['onStartupFinished'] };
  return {
    extension: await packageSmall(scratch(), manifest, probe(notes)),
    longestStall: (during, since) => ({
      ...{ work: `The extension host's longest stall with ${during}`, baton: longestWait(notes, since) },
      ...{ baseline: MOST_MS, beside: 'the limit', target: 1 },
    }),
  };
}
