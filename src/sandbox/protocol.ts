import type { ScriptTurn } from '../model/steps/script-turn.ts';

export type TurnJob = Pick<ScriptTurn, 'start' | 'inputs' | 'ms'>;

export interface EvalJob {
  script: string;
  /** The JSON text of `{ inputs, steps }`. */
  view: string;
  /** The script may meet a number that JavaScript would round or respell. */
  keepsNumbers: boolean;
  env: Record<string, string>;
}

export interface Fault {
  message: string;
  /** Only the script's own frames. */
  stack?: string;
}

/** `json` is the result. `unreadable` is the JSON text of an output that the script read and is too large or no text, with its path. */
export type Ending = { json: string } | { fault: Fault } | { unreadable: string };

/** What a script does while it runs. Notices arrive in order, and before the ending. */
export type Notice = { type: 'log'; text: string } | { type: 'env'; name: string };

/** A thread that is `unusable` takes no more jobs. */
export type ThreadMessage = Notice | { type: 'ready' } | { type: 'end'; ending: Ending; unusable: boolean };

/** For backpressure: what a notice adds to the backlog, a count in shared memory of what the owner has not yet handled. */
export function weightOf(notice: Notice): number {
  return 4096 + (notice.type === 'log' ? notice.text.length : 0);
}
