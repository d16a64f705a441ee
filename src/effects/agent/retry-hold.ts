import type { Progress } from '../../agents/backend.ts';
import type { EffectContext } from '../context.ts';
import { Countdown } from '../countdown.ts';

/** A shorter wait would be over before any view showed it. */
const SHORTEST_MS = 500;

/** Holds a try for as long as its back end waits to ask the provider again. */
export function retryHold(context: EffectContext): { progress(event: Progress): void; release(): void } {
  let due: Countdown | undefined;

  function release(): void {
    if (!due) return;
    due.pause();
    due = undefined;
    context.hold(undefined);
  }

  return {
    release,
    progress(event) {
      if (event.type !== 'retry' || event.at - Date.now() < SHORTEST_MS) return;
      due?.pause();
      due = new Countdown(event.at - Date.now(), release);
      context.hold({ why: event.rateLimited ? 'rate-limit' : 'provider', until: event.at });
    },
  };
}
