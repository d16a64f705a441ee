import type { Ending } from './protocol.ts';
import { SandboxThread, type Task } from './thread.ts';

const WARM_THREADS = 2;
/** One run cannot take every thread, so its endless loops hold up no other run. */
const MOST_FOR_A_RUN = 8;
const MOST_THREADS = 32;
/** Most scripts end sooner than a thread starts, so one is added only when all the others have been busy this long. */
const PATIENCE_MS = 50;

interface Share {
  waiting: Set<(thread: SandboxThread) => void>;
  running: number;
}

/** The sandbox threads of one host. */
export class SandboxPool {
  private idle: SandboxThread[] = [];
  private readonly busy = new Set<SandboxThread>();
  /** By run, in the order of their turns. */
  private readonly shares = new Map<string, Share>();
  private timer: NodeJS.Timeout | undefined;

  /** Rejects only when the task's signal aborts while it waits for a thread. */
  run(runId: string, task: Task): Promise<Ending> {
    const share = this.shares.get(runId) ?? { waiting: new Set(), running: 0 };
    this.shares.set(runId, share);
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        share.waiting.delete(begin);
        reject(task.signal.reason as Error);
      };
      const begin = (thread: SandboxThread): void => {
        task.signal.removeEventListener('abort', leave);
        void thread.run(task).then((ending) => {
          share.running--;
          this.release(thread);
          resolve(ending);
        });
      };
      task.signal.addEventListener('abort', leave);
      share.waiting.add(begin);
      this.dispatch();
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.idle.splice(0).map((thread) => thread.close()));
  }

  private release(thread: SandboxThread): void {
    this.busy.delete(thread);
    this.idle.push(thread);
    this.dispatch();
    for (const spare of this.idle.splice(WARM_THREADS)) void spare.close();
  }

  private mayGrow(): boolean {
    const long = performance.now() - PATIENCE_MS;
    return this.busy.size < MOST_THREADS && [...this.busy].every(({ busySince }) => (busySince ?? Infinity) <= long);
  }

  private dispatch(): void {
    this.idle = this.idle.filter(({ isAlive }) => isAlive);
    for (const [runId, share] of this.shares) {
      const [begin] = share.waiting;
      if (!begin && share.running === 0) this.shares.delete(runId);
      if (!begin || share.running >= MOST_FOR_A_RUN) continue;
      const thread = this.idle.pop() ?? (this.mayGrow() ? new SandboxThread() : undefined);
      if (!thread) return this.dispatchLater();
      share.waiting.delete(begin);
      share.running++;
      this.busy.add(thread);
      // This sends the run to the back of the line, where the loop meets it again.
      this.shares.delete(runId);
      this.shares.set(runId, share);
      begin(thread);
    }
  }

  private dispatchLater(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.dispatch();
    }, PATIENCE_MS).unref();
  }
}
