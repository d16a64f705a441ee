import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../model/errors.ts';
import { openWorkspace } from '../workspace.ts';
import type { HandOver } from './hand-over.ts';

const [POLL_MS, MAX_POLLS] = [10, 200];

const say = (message: string): void => void process.stderr.write(`${new Date().toISOString()} ${message}\n`);

async function carry({ options, runId, epoch }: HandOver): Promise<void> {
  const { supervisor, history, watch, close } = openWorkspace({ ...options, isBackground: true });
  watch((change) => change.type === 'error' && say(change.message), { workflows: false });
  supervisor.hold();
  const signalled = new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
  const writtenAt = (): number => history.lastWrittenAt(history.row(runId));
  const before = writtenAt();
  let replied: Promise<unknown> | undefined;

  /** The sender shows the run next, and should not find the question there that it has just answered. */
  async function reply(): Promise<void> {
    for (let polls = 0; polls < MAX_POLLS && supervisor.drives(runId) && writtenAt() === before; polls++)
      await sleep(POLL_MS);
    // The sender may be gone by now, which is no error.
    await new Promise((resolve) => process.send!({}, resolve));
  }

  try {
    await Promise.race([supervisor.takeOver(runId, epoch, () => void (replied = reply())), signalled]);
    await replied;
  } finally {
    // After a signal, this ends the steps' own process groups, and leaves the run to be recovered.
    await close();
  }
}

process.once('message', (message: HandOver) => {
  carry(message).then(
    () => process.exit(0),
    (error: unknown) => {
      say(messageOf(error));
      process.exit(1);
    },
  );
});
