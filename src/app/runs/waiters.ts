/** Those who wait for a run's status to change. */
export class Waiters {
  private readonly byRun = new Map<string, { promise: Promise<void>; wake(): void }>();

  next(runId: string): Promise<void> {
    let waiting = this.byRun.get(runId);
    if (!waiting) {
      let wake!: () => void;
      const promise = new Promise<void>((resolve) => (wake = resolve));
      this.byRun.set(runId, (waiting = { promise, wake }));
    }
    return waiting.promise;
  }

  /** Without an id, it wakes them all. */
  wake(runId?: string): void {
    for (const id of runId === undefined ? [...this.byRun.keys()] : [runId]) {
      this.byRun.get(id)?.wake();
      this.byRun.delete(id);
    }
  }
}
