import { interruptedKey, labelOf, type Key } from '../model/run/keys.ts';
import { ask } from './ask.ts';
import type { Frame } from './frame.ts';

/** Asks how to go on from the interrupted try or timer at `key`. Undefined where the run or the question has ended. */
export async function askHowToGoOn(frame: Frame, key: Key, message: string): Promise<'again' | 'skip' | undefined> {
  const answer =
    frame.run.disposable && !frame.tells
      ? { choice: 'cancel' as const }
      : await ask(frame, interruptedKey(key), { kind: 'interrupted', message });
  if (answer?.choice === 'again' || answer?.choice === 'skip') return answer.choice;
  if (answer) frame.run.cancel(`Cancelled after "${labelOf(key)}" was interrupted.`);
  return undefined;
}
