import type { Verdict } from '../../backend.ts';

/** Requests that wait for a person, who may answer them elsewhere, as in the chat. */
export class OpenRequests {
  readonly #open = new Map<string, AbortController>();
  /** The requests for permission that may yet be allowed, by session. */
  readonly #undecided = new Map<string, Set<Promise<unknown>>>();

  /** The signal aborts once the request is settled. */
  track(id: string): AbortSignal {
    const settled = new AbortController();
    this.#open.set(id, settled);
    return settled.signal;
  }

  /**
   * Sends the verdict on a request for permission, unless it is settled elsewhere. OpenCode takes one refusal for all that
   * a session has open, so that is held back until each of the others has been allowed or is to be refused too.
   */
  async decide(
    { id, sessionID }: { id: string; sessionID: string },
    judge: (settled: AbortSignal) => Promise<Verdict>,
    send: (verdict: Verdict) => Promise<unknown>,
  ): Promise<void> {
    const settled = this.track(id);
    const undecided = this.#undecided.get(sessionID) ?? new Set();
    const deciding = judge(settled).then(async (verdict) => {
      if (verdict.allow && !settled.aborted) await send(verdict);
      return verdict;
    });
    this.#undecided.set(sessionID, undecided.add(deciding));
    const verdict = await deciding.finally(() => undecided.delete(deciding));
    if (verdict.allow) return;
    while (undecided.size > 0) await Promise.allSettled(undecided);
    if (!settled.aborted) await send(verdict);
  }

  settle(id: string): void {
    this.#open.get(id)?.abort();
    this.#open.delete(id);
  }
}
