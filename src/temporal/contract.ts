import type { BranchTransfer } from '../effects/worktree/transfer.ts';
import type { RunStart } from '../engine/interpret.ts';
import type { Json, JsonObject } from '../model/json.ts';
import type { Aside, Batch, Outcome } from '../model/run/events.ts';
import type { Hold } from '../model/run/hold.ts';
import type { Key } from '../model/run/keys.ts';
import type { RunAbout } from '../model/run/summary.ts';
import type { Spending } from '../model/run/usage.ts';
import type { Effect } from '../model/steps/effect.ts';
import type { Signal } from '../runtime/platform.ts';
import type { Message } from '../runtime/reporter.ts';

// The protocol between clients, the workflow and workers. All of it passes through the codec. Open histories hold these
// names and fields, so none can be renamed: `home` is a checkout's task queue, and `parcel` a branch transfer.

export const WORKFLOW_TYPE = 'batonRun';
export const FIRING_TYPE = 'batonFiring';
export const BATCHES_PER_PAGE = 500;
export const names = {
  waits: 'waits',
  signal: 'signal',
  told: 'told',
  news: 'news',
  answer: 'answer',
  messages: 'messages',
} as const;

/** The checkouts that a run is bound to, each named by its task queue. */
export interface Checkouts {
  own?: string;
  /** The commit that the run's own checkout was at when it took the run. */
  commit?: string;
  /** By the key of a spread item or agent. */
  groups: Record<Key, string>;
  /** The checkouts of groups that have ended. */
  visited?: string[];
  /** By the id of an agent session that spread work began. */
  sessions: Record<string, string>;
  /** The folder that holds the worktrees of the branches that were transferred to the run's own checkout. */
  worktrees?: string;
  /** A merge has moved the run's own checkout past the commit that the others have. */
  moved?: boolean;
}

/** A checkout's second queue. Its worker takes from it even with no slot free, so a task that nobody starts means that the worker is gone. */
export const overflowQueue = (checkout: string): string => `${checkout}/spread`;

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
  /** What earlier executions did, where the workflow has continued as new. */
  past?: { batches: Batch[]; signals: Signal[]; homes: Checkouts };
}

/** What a schedule holds. Each firing gives the run its id and time. */
export interface FiringInput {
  run: RunInput;
  /** The firing lasts while its run waits for a person, so that the next can cancel that. */
  outlastsQuestions: boolean;
}

/** The batches after the one asked for, and the keys of the signals that the run has. */
export interface JournalPage {
  batches: Batch[];
  heard: Key[];
}

/** The signal that a running effect sends to its run. */
export type EffectMessage = { key: Key } & (
  | { note: JsonObject }
  | { spent: Spending }
  | { ask: number; question: Aside }
  | { withdraw: number }
  | { hold: Hold | null }
  | { heard: Key; taken: boolean }
);

export interface Job {
  runId: string;
  key: Key;
  effect: Effect;
  secrets: Json[];
  /** What was said to the agent of an earlier try. */
  messages?: Message[];
  /** Of spread work: the run's own checkout, and the commit that it had. */
  origin?: { home: string; commit?: string };
}

/** `home` is the task queue of the checkout that took the job. */
export type Accepted<Rest = unknown> = { refused: string } | ({ home: string } & Rest);

/** With a `parcel`, the outcome names a branch that the run's own checkout does not have yet. */
export type JobResult = { outcome: Outcome; handle?: JsonObject; secrets: string[]; parcel?: BranchTransfer };

export interface Activities {
  /** Finds a checkout for a run. */
  claim(commit: string | undefined, runId: string): Promise<Accepted<{ commit?: string }>>;
  /** A second attempt never does the work, but recovers the first. */
  perform(job: Job): Promise<JobResult>;
  /** Performs spread work, unless the worker is at another commit or has no slot free. */
  offer(job: Job): Promise<Accepted<JobResult> | { busy: true }>;
  /** Makes a worktree of another checkout's branch. `folder` holds all those of the run. */
  receive(transfer: BranchTransfer): Promise<{ worktreeDir: string; folder: string }>;
  /** Removes the worktree that a transferred branch came from. */
  release(transfer: BranchTransfer): Promise<void>;
  endLeftovers(runId: string): Promise<void>;
}
