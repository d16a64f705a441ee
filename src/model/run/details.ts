import type { JsonObject } from '../json.ts';
import type { LoopPlan, PhaseWork, RoundEnd } from '../steps/loop.ts';
import type { RunWorktree } from '../workflow/worktree.ts';
import type { Key } from './keys.ts';
import type { ServiceState } from './service.ts';

/** What `detail` events have said of a step, by name. The names are stored. */
export type Details = {
  /** Its output came from a pin, and it did not run. */
  pinned?: true;
  /** Its output came from an earlier run. */
  reused?: true;
  /** How many items a container has. */
  total?: number;
  /** The lists whose combinations are an iterator's items. A long value is null. */
  matrix?: JsonObject;
  /** On a repeat, which tells its rounds from an iterator's items. */
  max?: number;
  /** A repeat completed although its `until` did not hold. */
  unmet?: true;
  /** An approval completed with a rejection, as `onReject: continue` lets it. */
  rejected?: true;
  /** The id of the case that a branch took, or null where none held. */
  case?: string | null;
  /** On a step that a script started. */
  call?: { type: string; label: string; phase?: string };
  /** On a step that a loop started. */
  phase?: PhaseWork;
  /** On a loop's check or validation: its command did not exit with 0. */
  missed?: true;
  plan?: LoopPlan;
  /** The key of a loop's latest try, to which a stop is sent. */
  loopKey?: Key;
  /** A person stopped the loop. */
  unverified?: true;
  /** On the steps that open and close a worktree. */
  worktree?: RunWorktree;
  /** On a step with `background: true`, once it is ready. It goes on changing after the step has completed. */
  service?: ServiceState;
  /** How each round of a loop ended. */
  [round: `round${number}`]: RoundEnd;
};

type Named<Name> = Name extends keyof Details ? { name: Name; value: Exclude<Details[Name], undefined> } : never;

/** One fact about a step, for views. */
export type DetailEvent = { type: 'detail'; key: Key } & Named<keyof Details>;
