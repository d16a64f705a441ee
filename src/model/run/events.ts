import type { Json, JsonObject } from '../json.ts';
import type { DetailEvent } from './details.ts';
import type { Hold } from './hold.ts';
import { parentOf, type Key } from './keys.ts';
import type { Spending } from './usage.ts';

export const runStatuses = ['pending', 'running', 'suspended', 'completed', 'failed', 'cancelled'] as const;
export type RunStatus = (typeof runStatuses)[number];
export type EndStatus = 'completed' | 'failed' | 'cancelled';
export type StepStatus = RunStatus | 'skipped';

export function hasEnded(status: StepStatus): boolean {
  return status !== 'pending' && status !== 'running' && status !== 'suspended';
}

export type Failure = {
  message: string;
  stack?: string;
  /** How long the other side has asked to be left alone. */
  retryAfterMs?: number;
  /** It is a fault of set-up, such as a missing login or an unknown agent, which every other agent would meet too. */
  setup?: true;
};

/** How one try, timer or question ended. A failure is data. */
export type Outcome =
  | { status: 'done'; output: JsonObject }
  | { status: 'failed'; error: Failure; output?: JsonObject }
  | { status: 'aborted' }
  /** Its process was lost before it ended. A timer says when it was due. */
  | { status: 'interrupted'; rebooted: boolean; until?: number };

/** `descriptions` has one for each option. With `multiple`, any number of the options may be chosen. */
export type QuestionPart = { text: string; options: string[]; descriptions?: string[]; multiple?: true };

/**
 * An aside is a question that a running effect asks, such as an agent's request for a permission.
 * The answer to a `question` has one text for each of its parts as data, or a list of texts for a part that is `multiple`.
 */
export type Aside =
  /** What follows the message's first line is the command or the call, as it is. `covers` says what "always" allows. */
  | { kind: 'permission'; message: string; diff?: string; covers?: string }
  | { kind: 'question'; message: string; parts: QuestionPart[] };

type OfStep =
  /** `schema` is a JSON Schema for the answer's data. With `goesOn`, the run goes on after a rejection, and reads its data. */
  | { kind: 'approval'; message: string; schema?: JsonObject; goesOn?: true }
  | { kind: 'interrupted'; message: string }
  /** A loop has reached a bound, or a repeat its `max`. */
  | { kind: 'bound'; message: string; of?: 'repeat' };

/** `title` names the step that asks, where its key does not: in a script's call. */
export type Question = (OfStep | Aside) & { title?: string };

/** A question that has begun to wait for a person. */
export type Waiting = { key: Key; kind: Question['kind']; message: string; title?: string };

/** What `onWait` steps get as `inputs.wait`. */
export type Wait = Omit<Waiting, 'key' | 'title'> & { step: string; link: string };

/** The answers that each kind of question takes. The first goes on, and the last refuses. */
export const choices = {
  approval: ['approve', 'reject'],
  interrupted: ['again', 'skip', 'cancel'],
  bound: ['continue', 'stop', 'cancel'],
  permission: ['allow', 'always', 'deny'],
  question: ['answer', 'decline'],
} as const satisfies Record<Question['kind'], readonly string[]>;

/** Whether the answer depends on what the run has changed so far. */
export const asksAboutChanges = ({ kind }: Question): boolean => kind === 'approval' || kind === 'bound';

export type Choice = (typeof choices)[Question['kind']][number];

export type Answer = { choice: Choice; data?: Json };

/** Says where outputs are stored, so that each is stored once: a key, or lists and maps of keys. */
export type Sources = Key | Sources[] | { [name: string]: Sources };

/** Events that the interpreter emits. A replay emits them again, and the journal keeps only the first of each. */
export type Report =
  | { type: 'step'; key: Key }
  /** Values to mask from now on. They are stored only in encrypted form. */
  | { type: 'secrets'; key: Key; values: Json[] }
  | DetailEvent
  /** The run has been cancelled, and is ending its steps and cleaning up. */
  | { type: 'cancelling'; key: Key }
  /** The step's outputs are what `from` points to, with `output` laid over them. `reason` says why it was skipped. */
  | {
      type: 'stepEnded';
      key: Key;
      status: EndStatus | 'skipped';
      from?: Sources;
      output?: JsonObject;
      error?: string;
      reason?: string;
      /** How many failures the run goes on past here: those within a completed step, or a failed step's own. */
      failures?: number;
    }
  | { type: 'ended'; key: Key; status: EndStatus; result?: Key; error?: string; timedOut?: true };

/** What the runtime records. The order of `settled` events is the order of replay. */
type Operation =
  | {
      type: 'began';
      key: Key;
      kind: 'effect' | 'timer' | 'question';
      summary?: string;
      until?: number;
      question?: Question;
      /** It is an agent's work, to which a person may send messages. */
      listens?: true;
    }
  /** A try or a timer is held, or with no `hold` goes on. The empty key is the run, which is held while all its work is. */
  | { type: 'held'; key: Key; hold?: Hold }
  /** An agent has taken a person's message, unless that came too late. */
  | { type: 'heard'; key: Key; taken: boolean }
  /** What recovery needs to find a try again, such as its process group or session. */
  | { type: 'noted'; key: Key; handle: JsonObject }
  /** A try's usage since its last `spent` event. */
  | ({ type: 'spent'; key: Key } & Spending)
  | { type: 'settled'; key: Key; outcome: Outcome }
  /** `idleMs` is the time before it in which no work was done, since the run waited for a person or had no process. */
  | { type: 'status'; status: 'running' | 'suspended'; idleMs?: number };

export type RunEvent = Report | Operation;

/** What an event adds to its run's count of failures. The steps at the top count for all that is within them. */
export function failuresAddedBy(event: RunEvent): number {
  if (event.type === 'detail') return Number(event.name === 'service' && event.value.status === 'died');
  return event.type === 'stepEnded' && event.failures && !parentOf(event.key) ? event.failures : 0;
}

/** Events that were committed together, at `at`. */
export interface Batch {
  seq: number;
  at: number;
  events: RunEvent[];
}
