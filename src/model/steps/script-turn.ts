import type { Json } from '../json.ts';

/** Something that a script has asked for. `id` counts its calls, and `line` is where it made this one. */
export type Call = { id: number; name: string; args: Json[]; phase?: string; line?: number };

export type Reply = { id: number; value: Json } | { id: number; error: string };

/** What a script is given at its next turn. `spent` is for `budget`. */
export type TurnInput = { replies: Reply[]; spent: number };

/** A `tolerant` script has timers, and is told in its log of an option that is passed over. */
export type ScriptStart = { source: string; args?: Json; total: number | null; tolerant?: boolean };

/**
 * A script runs in turns: it is given replies, computes until it waits again, and says what it has called. That is a
 * function of its inputs so far. A turn brings only its own input, unless it has `start`, and then all of them.
 * One with no inputs says that the script is over, and its sandbox can go.
 */
export type ScriptTurn = {
  type: 'turn';
  session: string;
  number: number;
  inputs: TurnInput[];
  start?: ScriptStart;
  ms: number;
};

/** How a script ended. The counts are there only where they are above zero. */
export type Returned = {
  value: Json;
  /** Failed calls whose errors `parallel` or `pipeline` turned into null. */
  nulled?: number;
  /** What went wrong besides failed calls: the script's own errors that were turned into null, and calls left unawaited. */
  failures?: number;
};

/** `forgotten` says that the sandbox no longer has the script, which must be sent again from its start. */
export type TurnOutput = { forgotten?: true; calls?: Call[]; returned?: Returned };

/** How many calls of each kind a script may have under way. */
export type Widths = { readers: number; writers: number; tools: number };

export const DEFAULT_WIDTHS: Widths = { readers: 8, writers: 4, tools: 16 };

export const NEVER_ENDS = 'The script awaits a promise that nothing can settle, so it would never end.';
