import type { RunStart } from '../engine/interpret.ts';
import type { Effect } from '../model/effect.ts';
import type { Aside, Batch, Outcome } from '../model/events.ts';
import type { Json, JsonObject } from '../model/json.ts';
import type { Key } from '../model/keys.ts';
import type { RunAbout } from '../model/run.ts';
import type { Usage } from '../model/usage.ts';
import type { Signal } from '../runtime/stage.ts';

/** What clients, the workflow and workers say to each other. All of it passes through the codec. */
export const WORKFLOW_TYPE = 'batonRun';
export const names = { signal: 'signal', told: 'told', news: 'news', answer: 'answer' } as const;

/** The task queues of the checkouts that a run is bound to: its own under '', and those of its spread items. */
export type Homes = Record<string, string>;

export interface RunInput {
  start: RunStart;
  source: string;
  about: RunAbout;
  /** Workers must be at this commit. */
  commit?: string;
  /** What earlier executions did, where the history was started afresh. */
  past?: { batches: Batch[]; signals: Signal[]; homes: Homes };
}

/** The batches after the one asked for, and the keys of the signals that the run has. */
export interface News {
  batches: Batch[];
  heard: Key[];
}

/** What an effect tells its run while it is under way. */
export type Told = { key: Key } & (
  { note: JsonObject } | { spent: Usage } | { ask: number; question: Aside } | { withdraw: number }
);

export interface Job {
  runId: string;
  key: Key;
  effect: Effect;
  secrets: Json[];
}

/** `home` is the task queue of the checkout that took the job. */
export type Taken<Rest = unknown> = { refused: string } | ({ home: string } & Rest);

export type Done = { outcome: Outcome; handle?: JsonObject; secrets: string[] };

export interface Activities {
  /** Finds a checkout for a run. */
  claim(commit: string | undefined): Promise<Taken>;
  /** With a commit, a worker at another refuses. A second attempt never does the work, but recovers the first. */
  perform(job: Job, commit?: string): Promise<Taken<Done>>;
  endLeftovers(runId: string): Promise<void>;
}
