import type { LandingItem } from './landing-words.ts';

/** A worktree that an ended run has left. Files are named from the workspace. */
export interface KeptWorktree {
  branch: string;
  /** The workspace's counterpart in it. Absent where the folder was deleted. */
  dir?: string;
  /** All that differs from its start, committed or not. */
  files: string[];
  uncommitted: string[];
  /** Submodules and inner repositories with work, which no commit of this repository can hold. */
  inner: string[];
  /** The branch was there before the run, so it outlives the worktree. */
  keepsBranch: boolean;
  /** The branch that has all its commits, and that stays. */
  safeIn?: string;
  /** Where it lands. Absent where a person must choose. */
  into?: string;
}

export interface KeptWork {
  runId: string;
  workflowId: string;
  /** In the order in which they land. */
  worktrees: KeptWorktree[];
  /** Why a person must choose where to land, and the likely branches. */
  doubt?: { why: string; branches: string[] };
  /** A digest of all this. Passed to `land` or `discard`, it makes them refuse if anything has changed since. */
  shown: string;
}

export interface LandRequest {
  into?: string;
  /** Commits what is uncommitted in the worktrees, with the user's hooks. Without it, any such file is a refusal. */
  commit?: boolean;
  shown?: string;
}

export interface DiscardRequest {
  /** Goes ahead where work would be lost. */
  force?: boolean;
  shown?: string;
}

export type Landed = { runId: string } & Record<'merged' | 'conflicts' | 'skipped', LandingItem[]>;

export interface Discarded {
  runId: string;
  /** `commit` has all that the worktree held, uncommitted files too, until git collects it. */
  removed: { branch: string; dir: string; branchRemoved: boolean; commit?: string }[];
}

export const wouldLose = ({ files, uncommitted, safeIn }: KeptWorktree): boolean =>
  uncommitted.length > 0 || (files.length > 0 && safeIn === undefined);
