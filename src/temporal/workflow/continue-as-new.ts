import { workflowInfo } from '@temporalio/workflow';
import type { Dispatch } from './dispatch.ts';
import { whenSettled } from './task-order.ts';

/** How long new steps are held back while none of those under way ends. */
const DRAIN_TIMEOUT_MS = 2000;
const EVENTS_BETWEEN_TRIES = 4000;
/** Temporal ends a run at 51,200 events or 50 MB, and what is pending must still fit. */
const [MOST_EVENTS, MOST_BYTES] = [40_000, 40 * 2 ** 20];

function isNearlyFull(): boolean {
  const { historyLength, historySize } = workflowInfo();
  return historyLength > MOST_EVENTS || historySize > MOST_BYTES;
}

/**
 * Resolves when the run has ended, or when it should continue as new and can: no activity may be pending.
 * New steps are held back to bring that about, but not for a long step until the history is nearly full, since that
 * step may take hours or be waiting for one of them.
 */
export async function endOrContinueAsNew(
  dispatch: Dispatch,
  run: { ended(): boolean; idle(): boolean },
): Promise<void> {
  const ready = (): boolean => run.ended() || (dispatch.pending === 0 && run.idle());
  for (let nextTry = 0; ; nextTry = workflowInfo().historyLength + EVENTS_BETWEEN_TRIES) {
    await whenSettled(() => {
      const { continueAsNewSuggested, historyLength } = workflowInfo();
      return run.ended() || isNearlyFull() || (continueAsNewSuggested && (historyLength >= nextTry || ready()));
    });
    if (run.ended()) return;
    dispatch.drain(true);
    for (let before = Infinity; dispatch.pending < before;) {
      before = dispatch.pending;
      if (await whenSettled(ready, isNearlyFull() ? undefined : DRAIN_TIMEOUT_MS)) return;
    }
    dispatch.drain(false);
  }
}
