import { spawn } from 'node:child_process';
import { utimes, writeFileSync } from 'node:fs';

const BEAT_MS = 1000;

/**
 * Keeps the time of `file` at the last moment when this process is known to have lived, until the function that it gives
 * is called. A shell marks a kill to the millisecond. The beat is for Windows and for power cuts.
 */
export function markWhileAlive(file: string): () => void {
  writeFileSync(file, '');
  const beat = setInterval(() => utimes(file, new Date(), new Date(), () => undefined), BEAT_MS).unref();
  if (process.platform === 'win32') return () => clearInterval(beat);
  const script = 'read -r line || { [ -f "$0" ] && echo > "$0"; }';
  const shell = spawn('/bin/sh', ['-c', script, file], {
    env: {},
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  shell.on('error', () => undefined).unref();
  shell.stdin.on('error', () => undefined);
  return () => {
    clearInterval(beat);
    shell.stdin.end('\n');
  };
}
