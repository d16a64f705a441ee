import type { Timer } from '../engine/runtime.ts';
import type { JsonObject } from '../model/json.ts';
import type { Outcome, RunEvent, RunStatus } from '../model/run/events.ts';
import type { OpenQuestion } from '../model/run/fold-run.ts';
import type { Key } from '../model/run/keys.ts';
import type { Effect } from '../model/steps/effect.ts';
import type { Clock, Performance } from './operation.ts';
import type { Unsettled } from './recording.ts';
import type { Reporter } from './reporter.ts';

export interface Signal {
  key: Key;
  at: number;
  output: JsonObject;
}

/** How a run stands as of a commit. */
export interface Standing {
  status: RunStatus;
  /** It needs no process for now. */
  release: boolean;
  /** When it will need one again. */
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
  stillAsks(question: OpenQuestion): void;
  /** Makes the next commit store the standing, whatever the events are. */
  touch(): void;
  commit(standing: () => Standing): Commit;
}

/** All that differs between running in this process and running on Temporal. */
export interface Platform {
  recorder: Recorder;
  /** Whether a run that waits only for people is dropped from memory. */
  parks: boolean;
  now(): number;
  /** Runs tasks in order, each once all promise callbacks before it have run. */
  later(task: () => void): void;
  setTimer(kind: Timer['kind'], until: number, ring: () => void): Clock;
  perform(key: Key, effect: Effect, reporter: Reporter): Performance;
  /**
   * Takes up an effect that began before the run came here. Undefined says that it was interrupted. A stage that hands
   * a run on only while none is under way leaves this out, and such an effect is simply performed.
   */
  recover?(key: Key, effect: Effect, past: Unsettled, reporter: Reporter): Performance<Outcome | undefined>;
  /** Ends what a cancelled run's finished steps left running. */
  endLeftovers(): Promise<void>;
  readSignals(): Signal[];
  /** The run has ended, is parked, or is another process's now. */
  released(): void;
}
