import { closeSync } from 'node:fs';
import { isatty } from 'node:tty';
import type { App } from '../app/api.ts';

/** What CI sends to cancel a job, and a terminal when it closes. Both often come twice. */
const END_SIGNALS = ['SIGTERM', 'SIGHUP'] as const;

let current: (() => void) | undefined;

/** Closes the app first, or the steps' own process groups would outlive this process. Its runs can be resumed. */
export function leave(app: App): void {
  void app.close().finally(() => process.exit(1));
}

export function leaveOnSignal(app: App): void {
  for (const signal of END_SIGNALS) process.on(signal, () => (current ? current() : leave(app)));
  // Node restores a terminal's settings as it exits, and aborts where the terminal is gone, unless it is closed first.
  for (const terminal of [0, 1, 2].filter(isatty))
    process.once('SIGHUP', () => process.once('exit', () => closeSync(terminal)));
}

/** While `work` lasts, SIGTERM and SIGHUP call `stop` in place of leaving. */
export function stoppingOnSignal<Value>(stop: () => void, work: Promise<Value>): Promise<Value> {
  current = stop;
  return work.finally(() => (current = undefined));
}
