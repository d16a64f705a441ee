import { Worker } from 'node:worker_threads';
import { BatonError, messageOf } from '../../model/errors.ts';
import { connect, type HostCalls, type WorkerCalls } from './protocol.ts';

const MAX_DEATHS = 3;
const DEATH_WINDOW_MS = 60_000;

interface Listeners extends HostCalls {
  /** Every app that was open is gone. */
  died(message: string): void;
}

/** The one worker thread. It starts on first need, and again after it dies, unless it keeps dying. */
export class EngineThread {
  readonly #file: URL;
  readonly #listeners: Listeners;
  #live?: { worker: Worker; calls: WorkerCalls };
  #deaths: number[] = [];
  #refusal?: BatonError;

  constructor(file: URL, listeners: Listeners) {
    this.#file = file;
    this.#listeners = listeners;
  }

  get calls(): WorkerCalls {
    if (this.#refusal) throw this.#refusal;
    return (this.#live ??= this.#start()).calls;
  }

  #start(): { worker: Worker; calls: WorkerCalls } {
    const worker = new Worker(this.#file, { name: 'Baton' });
    const calls = connect<WorkerCalls, HostCalls>(worker, this.#listeners);
    let cause: string | undefined;
    worker.on('error', (error) => (cause = messageOf(error)));
    worker.on('exit', (code) => {
      this.#live = undefined;
      if (this.#refusal) return calls.$close(this.#refusal);
      const now = Date.now();
      this.#deaths = [...this.#deaths.filter((at) => now - at < DEATH_WINDOW_MS), now];
      const givesUp = this.#deaths.length >= MAX_DEATHS;
      const next = givesUp ? 'Reload the window to start it again.' : 'It has been restarted, and no run is lost.';
      const error = new BatonError('engine-stopped', `Baton's engine stopped (${cause ?? `code ${code}`}). ${next}`);
      if (givesUp) this.#refusal = error;
      calls.$close(error);
      this.#listeners.died(error.message);
    });
    return { worker, calls };
  }

  async stop(): Promise<void> {
    this.#refusal = new BatonError('closed', 'Baton is shutting down.');
    await this.#live?.worker.terminate();
  }
}
