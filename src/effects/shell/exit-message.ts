import { inMegabytes } from '../../model/limits.ts';
import type { Exit } from '../../system/run-process.ts';

const TAIL_LINES = 20;
export const TAIL_LENGTH = 4000;

/** Whole lines only: a secret that was cut in two would no longer be recognised and masked. */
function lastLines(tail: string): string {
  const lines = tail.trimEnd().split('\n');
  if (tail.length >= TAIL_LENGTH) lines.shift();
  return lines.slice(-TAIL_LINES).join('\n');
}

export function exitMessage({ code, signal }: Exit, tail: string, stream: string): string {
  const exited = code === 0 ? 'The command ended with exit code 0' : `The command failed with exit code ${code}`;
  const how = signal ? `The command was ended by ${signal}` : exited;
  const said = lastLines(tail);
  if (said) return `${how}:\n${said}`;
  return tail.trim() ? `${how}. The last line of its ${stream} is too long to show here: see its log.` : `${how}.`;
}

export function deathMessage(exit: Exit, tail: string): string {
  const advice =
    exit.code === 0 ? '\nA service must stay in the foreground, with no "&" and no option such as -d.' : '';
  return exitMessage(exit, tail, 'output') + advice;
}

export function floodMessage(mostBytes: number, within = ''): string {
  return `The command printed more than ${inMegabytes(mostBytes)}${within}, and was stopped. Send its output to a file, or raise baton.maxOutput (BATON_MAX_OUTPUT).`;
}
