import { expect, onTestFinished, vi } from 'vitest';

export const quick = [{ id: 'do', type: 'shell', command: 'true' }];

/** Stops the time of day at `time`. Timers stay real, or `expect.poll` would move the clock on. */
export function setClock(time) {
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime(new Date(time));
}

/** A window that has enabled the files and has armed its triggers. */
export async function openWindow(ws, ...files) {
  const app = await ws.open({ recover: true });
  for (const file of files) await app.enable(file);
  await app.firesTriggers();
  return app;
}

/** Opens a window at a time and closes it, by when all that was due has fired. */
export async function visit(ws, time, ...files) {
  setClock(time);
  await (await openWindow(ws, ...files)).close();
}

export const runsOf = async (ws) => (await (await ws.app()).runs({ limit: 1000 })).reverse();
export const causes = async (ws) => (await runsOf(ws)).map(({ cause }) => cause);
export const statuses = async (ws) => (await runsOf(ws)).map(({ status }) => status);
export const until = (look) => expect.poll(look, { interval: 10 });
