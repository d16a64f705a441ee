import { EventEmitter, once } from 'node:events';
import pLimit, { type LimitFunction } from 'p-limit';
import type { ActivitySlotInfo, CustomSlotSupplier } from '@temporalio/worker';

const BACK_OFF_MS = 1000;

/** One limit over all of a worker's queues. The shared queue is polled only for slots that nothing else wants. */
export class Slots {
  readonly supplier: CustomSlotSupplier<ActivitySlotInfo>;
  private readonly limit: LimitFunction;
  private readonly changes = new EventEmitter().setMaxListeners(0);
  /** Polls of the shared queue, and the activities that they brought. */
  private reserved = 0;
  /** Jobs from the checkout's own queues, running or waiting. */
  private own = 0;
  private backOffs = 0;

  constructor(count: number) {
    this.limit = pLimit(count);
    const reserve = (): object | null =>
      this.backOffs === 0 && this.reserved + this.own < count ? (this.reserved++, {}) : null;
    this.supplier = {
      type: 'custom',
      tryReserveSlot: reserve,
      reserveSlot: async (_, signal) => {
        let permit;
        while (!(permit = reserve())) await once(this.changes, 'freed', { signal });
        return permit;
      },
      markSlotUsed() {},
      releaseSlot: () => this.free('reserved'),
    };
  }

  /** A poll that began while a slot was free can still bring work now. */
  get full(): boolean {
    return this.limit.activeCount + this.limit.pendingCount >= this.limit.concurrency;
  }

  run<Result>(job: () => Promise<Result>, from: 'own' | 'offered' = 'own'): Promise<Result> {
    if (from === 'offered') return this.limit(job);
    this.own++;
    return this.limit(job).finally(() => this.free('own'));
  }

  /** Stops polling the shared queue for a moment. A worker that refuses jobs is always free, and would get them all. */
  backOff(): void {
    this.backOffs++;
    setTimeout(() => this.free('backOffs'), BACK_OFF_MS).unref();
  }

  private free(count: 'reserved' | 'own' | 'backOffs'): void {
    this[count]--;
    this.changes.emit('freed');
  }
}
