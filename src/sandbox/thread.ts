import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { LONGEST_TIMER_MS } from '../model/format.ts';
import { weightOf, type Ending, type EvalJob, type Notice, type ThreadMessage, type TurnJob } from './protocol.ts';

/** Far more than QuickJS's own stack needs, so that QuickJS's limit is reached first, whose error names the line. */
const STACK_MB = 64;

export interface Task {
  job: EvalJob | TurnJob;
  /** Counts from when a thread takes the job, so neither a queue nor a cold start uses it up. */
  timeLimit: { ms: number; message: string };
  signal: AbortSignal;
  onNotice(notice: Notice): void;
}

/** A worker thread that runs one job at a time. It keeps the process alive only while it has one. */
export class SandboxThread {
  /** When its job began. Undefined while it has none, or is still starting. */
  busySince: number | undefined;
  isAlive = true;
  private readonly worker: Worker;
  private readonly ready: Promise<void>;
  private current: { task: Task; end(ending: Ending): void } | undefined;

  constructor() {
    const backlog = new Int32Array(new SharedArrayBuffer(4));
    // package.json maps this name to the built file, for the source and for every bundle alike.
    const file = createRequire(import.meta.url).resolve('#sandbox-thread');
    const options = { workerData: backlog, execArgv: [], env: {}, resourceLimits: { stackSizeMb: STACK_MB } };
    this.worker = new Worker(file, options);
    this.worker.on('error', ({ message }: Error) => this.stop(`The sandbox failed: ${message}`));
    this.ready = new Promise((resolve) => {
      this.worker.on('message', (message: ThreadMessage) => {
        if (message.type === 'ready') return resolve();
        if (message.type === 'end') {
          if (message.unusable) this.isAlive = false;
          return this.current?.end(message.ending);
        }
        try {
          this.current?.task.onNotice(message);
        } catch (error) {
          this.stop((error as Error).message);
        }
        Atomics.sub(backlog, 0, weightOf(message));
        Atomics.notify(backlog, 0);
      });
    });
  }

  /** Never rejects. A script that had to be stopped is gone, with its thread, when this settles. */
  async run(task: Task): Promise<Ending> {
    const abort = (): void => this.stop('The script was stopped.');
    let timer: NodeJS.Timeout | undefined;
    this.worker.ref();
    task.signal.addEventListener('abort', abort);
    const ending = await new Promise<Ending>((end) => {
      this.current = { task, end };
      void this.ready.then(() => {
        if (!this.isAlive) return;
        this.busySince = performance.now();
        timer = setTimeout(() => this.stop(task.timeLimit.message), Math.min(task.timeLimit.ms, LONGEST_TIMER_MS));
        this.worker.postMessage(task.job);
      });
    });
    clearTimeout(timer);
    task.signal.removeEventListener('abort', abort);
    this.current = this.busySince = undefined;
    if (this.isAlive) this.worker.unref();
    else await this.close();
    return ending;
  }

  async close(): Promise<void> {
    this.isAlive = false;
    await this.worker.terminate();
  }

  private stop(message: string): void {
    this.isAlive = false;
    this.current?.end({ fault: { message } });
  }
}
