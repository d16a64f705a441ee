/** One side of a changed file. `id` names its content in git. */
export interface FileVersion {
  /** Relative to the workspace, or to its counterpart in a worktree. */
  path: string;
  id: string;
  mode: string;
}

export interface ChangedFile {
  status: 'added' | 'deleted' | 'modified' | 'renamed';
  before?: FileVersion;
  after?: FileVersion;
  binary: boolean;
  /** The file itself, where it is text in the workspace that an editor can show in place of `after`. */
  onDisk?: string;
}

/** What differs in the workspace or, with a `branch`, in one worktree. */
export interface ChangeSet {
  branch?: string;
  files: ChangedFile[];
  /** A unified diff, where it was asked for. */
  diff?: string;
}

export interface RunChanges {
  runId: string;
  workflowId: string;
  /** Only those that have changes. */
  sets: ChangeSet[];
  /** Why the workspace could not be compared, where only worktrees were. */
  warning?: string;
}

export const NOTHING_CHANGED = 'No file has changed since the run began.';
