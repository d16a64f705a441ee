import { messageOf } from '../../model/errors.ts';
import { openWorkspace } from '../workspace.ts';
import type { HandOver } from './hand-over.ts';

const say = (message: string): void => void process.stderr.write(`${new Date().toISOString()} ${message}\n`);

async function carry({ options, runId, epoch }: HandOver): Promise<void> {
  const { supervisor, watch, close } = openWorkspace({ ...options, isBackground: true });
  watch((change) => change.type === 'error' && say(change.message), { workflows: false });
  // Closing ends the steps' own process groups, and leaves the run to be recovered.
  const signalled = new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
  try {
    // The sender may be gone by now, which the callback hears in place of the process.
    await Promise.race([supervisor.takeOver(runId, epoch, () => process.send!({}, () => undefined)), signalled]);
  } finally {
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
