import type { Timer } from '../engine/runtime.ts';
import type { JsonObject } from '../model/json.ts';
import type { Outcome, RunEvent, RunStatus } from '../model/run/events.ts';
import type { OpenQuestion } from '../model/run/fold-run.ts';
import type { Key } from '../model/run/keys.ts';
import type { Effect } from '../model/steps/effect.ts';
import type { TimerHandle, RunningEffect } from './operation.ts';
import type { Unsettled } from './recording.ts';
import type { Reporter } from './reporter.ts';

export interface Signal {
  key: Key;
  at: number;
  output: JsonObject;
}

/** A run's status as of a commit. */
export interface RunStatusUpdate {
  status: RunStatus;
  /** Gives up the lease: the run has ended or is parked. */
  release: boolean;
  /** When a parked run must be woken. */
  deadline?: number;
  /** How many signals it has read. */
  signalsRead: number;
}

/** How a commit went. After `later`, nothing is lost: the events wait for the next one. */
export type Commit = 'done' | 'later' | 'lease-lost';

/** Where a run's events go. Those that are added between two commits are one batch. */
export interface Recorder {
  add(event: RunEvent): void;
  /** A question that was asked before this process had the run is still open. */
  restoreQuestion(question: OpenQuestion): void;
  /** Makes the next commit store the status, even with no new events. */
  touch(): void;
  commit(update: () => RunStatusUpdate): Commit;
}

/** When a run's code is recorded. One that ends well records nothing, and so pays nothing. */
export type Moment = 'waits' | 'resumes' | 'ends';

/** All that differs between running in this process and running on Temporal. */
export interface Platform {
  recorder: Recorder;
  /** Whether a run that waits only for people is dropped from memory. */
  parks: boolean;
  now(): number;
  /** Runs tasks in order, each once all promise callbacks before it have run. */
  later(task: () => void): void;
  setTimer(kind: Timer['kind'], until: number, onDue: () => void): TimerHandle;
  perform(key: Key, effect: Effect, reporter: Reporter): RunningEffect;
  /**
   * Recovers an effect that an earlier process began. An undefined outcome means that it was interrupted. Temporal
   * continues as new only while no effect runs, so it leaves this out, and such an effect is simply performed.
   */
  recover?(key: Key, effect: Effect, past: Unsettled, reporter: Reporter): RunningEffect<Outcome | undefined>;
  /** Ends what finished steps left running, after a cancel or a timeout. */
  endLeftovers(): Promise<void>;
  /** Records the code in the run's worktrees, where undefined is the user's folder. */
  recordCode?(moment: Moment, worktrees: (string | undefined)[]): Promise<void>;
  readSignals(): Signal[];
  /** The run has ended, is parked, or is another process's now. */
  released(): void;
}
