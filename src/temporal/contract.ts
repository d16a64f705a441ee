import type { BranchTransfer } from '../effects/worktree/transfer.ts';
import type { RunStart } from '../engine/interpret.ts';
import type { Json, JsonObject } from '../model/json.ts';
import type { Aside, Batch, Outcome } from '../model/run/events.ts';
import type { Key } from '../model/run/keys.ts';
import type { RunAbout } from '../model/run/summary.ts';
import type { Usage } from '../model/run/usage.ts';
import type { Effect } from '../model/steps/effect.ts';
import type { Signal } from '../runtime/platform.ts';

/** What clients, the workflow and workers say to each other. All of it passes through the codec. */
export const WORKFLOW_TYPE = 'batonRun';
export const FIRING_TYPE = 'batonFiring';
export const BATCHES_A_PAGE = 500;
export const names = { waits: 'waits', signal: 'signal', told: 'told', news: 'news', answer: 'answer' } as const;

/** The checkouts that a run is bound to, each named by its task queue. */
export interface Homes {
  own?: string;
  /** What its own was at when it took the run. */
  commit?: string;
  /** By the key of a spread item or agent. */
  groups: Record<Key, string>;
  /** Those of groups that are no longer listed. */
  visited?: string[];
  /** Of the OpenCode sessions that spread agents began. */
  sessions: Record<string, string>;
  /** What the folders of the worktrees that were brought home begin with. */
  worktrees?: string;
  /** A merge has moved the run's own checkout past the commit that the others have. */
  moved?: boolean;
}

/** A checkout's second queue. Its worker takes from it even with no slot free, so silence there means that it is gone. */
export const doorOf = (home: string): string => `${home}/spread`;

export interface RunInput {
  start: RunStart;
  source: string;
  about: RunAbout;
  /** Only workspaces of this project show the run. */
  project: string;
  /** Where it was started, unless by a schedule. */
  machine?: string;
  /** Workers must be at this commit. */
  commit?: string;
  /** What earlier executions did, where the history was started afresh. */
  past?: { batches: Batch[]; signals: Signal[]; homes: Homes };
}

/** What a schedule holds. Each firing gives the run its id and time. */
export interface FiringInput {
  run: RunInput;
  /** The firing lasts while its run waits for a person, so that the next can cancel that. */
  outlastsQuestions: boolean;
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
  /** Of spread work: the run's own checkout, and the commit that it had. */
  origin?: { home: string; commit?: string };
}

/** `home` is the task queue of the checkout that took the job. */
export type Taken<Rest = unknown> = { refused: string } | ({ home: string } & Rest);

/** With a `parcel`, the outcome names a branch that the run's own checkout does not have yet. */
export type Done = { outcome: Outcome; handle?: JsonObject; secrets: string[]; parcel?: BranchTransfer };

export interface Activities {
  /** Finds a checkout for a run. */
  claim(commit: string | undefined, runId: string): Promise<Taken<{ commit?: string }>>;
  /** A second attempt never does the work, but recovers the first. */
  perform(job: Job): Promise<Done>;
  /** Performs spread work, unless the worker is at another commit or has no slot free. */
  offer(job: Job): Promise<Taken<Done> | { busy: true }>;
  /** Makes a worktree of another checkout's branch. `folder` holds all those of the run. */
  receive(parcel: BranchTransfer): Promise<{ worktreeDir: string; folder: string }>;
  /** Removes the worktree that a parcel came from. */
  release(parcel: BranchTransfer): Promise<void>;
  endLeftovers(runId: string): Promise<void>;
}
