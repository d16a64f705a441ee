import type {
  ChangeCount,
  StepChanges,
  StepChangesOptions,
  Undoable,
  Undone,
  UndoRequest,
} from '../../model/run/checkpoints.ts';
import type { Key } from '../../model/run/keys.ts';

/** For runs with a worktree, a loop or an agent that writes, whose summaries have `checkpoints`. */
export interface CheckpointMethods {
  /** `step` is a key, label or id, and may end in a try, an item or a round: `build~2`, `lint[3]`, `fix@2`. */
  stepChanges(runId: string, step: string, options?: StepChangesOptions): Promise<StepChanges>;
  /** Of those of the given steps and rounds that have changed a file. */
  changeCounts(runId: string, keys: Key[]): Promise<Record<Key, ChangeCount>>;
  /** It reads no file of the user's, and so is quick. A run that has not ended has nothing to undo yet. */
  undoable(runId: string): Promise<Undoable>;
  /** Takes back what an ended run changed in the user's folder, and keeps later edits. Agents are not offered it. */
  undo(runId: string, request?: UndoRequest): Promise<Undone>;
}
