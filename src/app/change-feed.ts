import type { Change } from './api.ts';

const QUIET_MS = 40;

/** Tells watchers of changes, throttled by kind. The first is told at once. */
export class Changes {
  private readonly listeners = new Set<(change: Change) => void>();
  private readonly quiet = new Map<Change['type'], { missed: boolean }>();

  watch(listener: (change: Change) => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }

  tell(change: Change): void {
    const quiet = this.quiet.get(change.type);
    if (quiet) quiet.missed = true;
    if (quiet || this.listeners.size === 0) return;
    if (change.type !== 'error') this.hush(change);
    for (const listener of this.listeners) queueMicrotask(() => this.listeners.has(listener) && listener(change));
  }

  close(): void {
    this.listeners.clear();
  }

  private hush(change: Change): void {
    const quiet = { missed: false };
    this.quiet.set(change.type, quiet);
    setTimeout(() => {
      this.quiet.delete(change.type);
      if (quiet.missed) this.tell(change);
    }, QUIET_MS).unref();
  }
}
