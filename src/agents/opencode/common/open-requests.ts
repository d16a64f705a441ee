/** Requests that wait for a person, who may answer them elsewhere, as in the chat. */
export class OpenRequests {
  readonly #open = new Map<string, AbortController>();

  /** The signal aborts once the request is settled. */
  track(id: string): AbortSignal {
    const settled = new AbortController();
    this.#open.set(id, settled);
    return settled.signal;
  }

  settle(id: string): void {
    this.#open.get(id)?.abort();
    this.#open.delete(id);
  }
}
