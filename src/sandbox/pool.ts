import type { Ending } from './protocol.ts';
import { SandboxThread, type Task } from './thread.ts';

const WARM_THREADS = 2;
/** One run cannot take every thread, so its endless loops hold up no other run. */
const MOST_FOR_A_RUN = 8;
const MOST_THREADS = 32;
/** Most scripts end sooner than a thread starts, so one is added only when all the others have been busy this long. */
const GROW_AFTER_MS = 50;

interface RunQueue {
  waiting: Set<(thread: SandboxThread) => void>;
  running: number;
}

/** The sandbox threads of one host. */
export class SandboxPool {
  private idle: SandboxThread[] = [];
  private readonly busy = new Set<SandboxThread>();
  /** One for each run, served round-robin in this order. */
  private readonly queues = new Map<string, RunQueue>();
  private timer: NodeJS.Timeout | undefined;

  /** Rejects only when the task's signal aborts while it waits for a thread. */
  run(runId: string, task: Task): Promise<Ending> {
    const queue = this.queues.get(runId) ?? { waiting: new Set(), running: 0 };
    this.queues.set(runId, queue);
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        queue.waiting.delete(begin);
        reject(task.signal.reason as Error);
      };
      const begin = (thread: SandboxThread): void => {
        task.signal.removeEventListener('abort', leave);
        void thread.run(task).then((ending) => {
          queue.running--;
          this.release(thread);
          resolve(ending);
        });
      };
      task.signal.addEventListener('abort', leave);
      queue.waiting.add(begin);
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
    const long = performance.now() - GROW_AFTER_MS;
    return this.busy.size < MOST_THREADS && [...this.busy].every(({ busySince }) => (busySince ?? Infinity) <= long);
  }

  private dispatch(): void {
    this.idle = this.idle.filter(({ isAlive }) => isAlive);
    for (const [runId, queue] of this.queues) {
      const [begin] = queue.waiting;
      if (!begin && queue.running === 0) this.queues.delete(runId);
      if (!begin || queue.running >= MOST_FOR_A_RUN) continue;
      const thread = this.idle.pop() ?? (this.mayGrow() ? new SandboxThread() : undefined);
      if (!thread) return this.dispatchLater();
      queue.waiting.delete(begin);
      queue.running++;
      this.busy.add(thread);
      // This sends the run to the end of the map, where the loop reaches it again.
      this.queues.delete(runId);
      this.queues.set(runId, queue);
      begin(thread);
    }
  }

  private dispatchLater(): void {
    this.timer ??= setTimeout(() => {
      this.timer = undefined;
      this.dispatch();
    }, GROW_AFTER_MS).unref();
  }
}
