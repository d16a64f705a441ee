import type { RunChanges } from './file-changes.ts';
import type { SinceAsked } from './since-asked.ts';

export interface ChangeCount {
  files: number;
  insertions: number;
  deletions: number;
}

/** What one step, try, item or round changed. */
export interface StepChanges extends RunChanges, ChangeCount {
  /** As people read it, such as `fix@2`. */
  name: string;
  /** The steps that were at work in its folder at the same time. Any of them may have made these changes. */
  sharedWith: string[];
  /** There is an earlier try to compare it with, in this run or in the one that it reruns. */
  hasPrevious: boolean;
  /** Some of its checkpoints went with a deleted run. `warning` says which. */
  isIncomplete?: true;
}

export interface StepChangesOptions {
  /** Adds the text of the diff. */
  diff?: boolean;
  /** Compares the files that it left with those that the try before it left. */
  previous?: boolean;
}

/** A file that could not be put back, and is as it was. */
export interface LeftFile {
  path: string;
  reason: 'edited' | 'unrecorded' | 'unsure' | 'blocked';
}

export interface Undoable {
  /** How many the run changed in the user's folder. */
  files: number;
  /** An undo, or a rerun, has taken some of that back. */
  isUndone: boolean;
}

export interface UndoRequest {
  /** Takes back the undo. */
  redo?: boolean;
  /** Only says what it would do. */
  dryRun?: boolean;
  /** The second yes, without which it fails as `needs-anyway` on another branch than that of the changes. */
  anyway?: boolean;
}

/** What a rerun from a step puts back in one folder: a run's worktree, or else the user's. */
export type PutBack = Omit<Undone, 'runId'> & { worktree?: string };

/** What is to be put back in the user's folder, which needs their consent. */
export const needingConsent = (putBack: PutBack[] = []): PutBack | undefined =>
  putBack.find(({ worktree, files }) => !worktree && files.length > 0);

/** Paths count from the workspace. */
export interface Undone {
  runId: string;
  files: { path: string; action: 'restored' | 'deleted' }[];
  left: LeftFile[];
  /** What else a person should know, such as that the run's commits stay. */
  notes: string[];
  /** Only where files would change on another branch than that of the changes. */
  branch?: SinceAsked['branch'];
  /** Some checkpoints went with a deleted run, so changes may stay. A note says whose. */
  isIncomplete?: true;
}
