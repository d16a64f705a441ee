import type { Json, JsonObject } from '../json.ts';
import { ORIGINALS, withoutOriginals } from '../originals.ts';
import type { Details } from './details.ts';
import {
  failuresAddedBy,
  hasEnded,
  type Batch,
  type Outcome,
  type Question,
  type RunEvent,
  type RunStatus,
  type StepStatus,
} from './events.ts';
import type { Hold } from './hold.ts';
import { isAside, isFirstTurn, isTimeout, logKeyOf, stepIdOf, stepKeyOf, suffixOf, type Key } from './keys.ts';
import { assemble, resultOf, withFailure } from './outputs.ts';
import { NO_USAGE, plus, type Usage } from './usage.ts';

export interface TryView {
  /** Also names the try's log. */
  key: Key;
  startedAt: number;
  endedAt?: number;
  /** The command, request or prompt as it was run, with secrets masked. */
  summary?: string;
  handle?: JsonObject;
  /** It is an agent's work. */
  listens?: true;
  outcome?: Outcome;
}

/** A step that has started or was skipped. A change replaces the object, so views can compare by identity. */
export interface StepView {
  key: Key;
  id: string;
  status: StepStatus;
  startedAt: number;
  endedAt?: number;
  output?: JsonObject;
  error?: string;
  /** Why it was skipped. */
  reason?: string;
  /** How many failures it completed in spite of. */
  failures?: number;
  /** It failed, and the run went on. */
  tolerated?: true;
  tries: TryView[];
  /** When the wait, or the delay before the next try, is over. */
  until?: number;
  held?: Hold;
  /** Whether its agent took each message that reached it, by the message's key. */
  heard?: Record<Key, boolean>;
  detail?: Details;
  /** Of all its tries, without its children's. */
  usage?: Usage;
}

export type OpenQuestion = Question & { key: Key; askedAt: number };

export interface RunState {
  /** The last batch that was folded in. */
  seq: number;
  status: RunStatus;
  /** Steps at every depth, in the order that they started. */
  steps: Map<Key, StepView>;
  questions: Map<Key, OpenQuestion>;
  held?: Hold;
  cancelling?: true;
  usage: Usage;
  /** How many failures it went on past. */
  failures?: number;
  result?: Json;
  error?: string;
  endedAt?: number;
}

export function emptyRun(): RunState {
  return { seq: 0, status: 'pending', steps: new Map(), questions: new Map(), usage: NO_USAGE };
}

function changeTry(step: StepView, key: Key, change: (old: TryView) => Partial<TryView>): Partial<StepView> {
  return { tries: step.tries.map((old) => (old.key === key ? { ...old, ...change(old) } : old)) };
}

/** A step's outputs as later steps read them. */
export function outputsRead(step: StepView | undefined): JsonObject | undefined {
  return step?.status === 'failed' ? withFailure(step.output, step.error ?? '') : step?.output;
}

function outputAt(state: RunState, key: Key): JsonObject | undefined {
  const step = state.steps.get(stepKeyOf(key));
  if (!step || hasEnded(step.status)) return outputsRead(step);
  const outcome = step.tries.findLast((attempt) => attempt.key === key)?.outcome;
  return outcome && 'output' in outcome ? outcome.output : undefined;
}

/** Originals are for the steps that follow, and no view shows them. */
function shown<Ending extends object>(ending: Ending): Ending {
  const { output } = ending as { output?: JsonObject };
  return output && ORIGINALS in output ? { ...ending, output: withoutOriginals(output) } : ending;
}

type StepEvent = Exclude<Extract<RunEvent, { key: Key }>, { type: 'ended' | 'secrets' | 'cancelling' }>;

function changeOf(state: RunState, step: StepView, event: StepEvent, at: number): Partial<StepView> {
  switch (event.type) {
    case 'step':
      return {};
    case 'detail':
      if (failuresAddedBy(event)) state.failures = (state.failures ?? 0) + 1;
      return { detail: { ...step.detail, [event.name]: event.value } };
    case 'began': {
      const { key, kind, summary, question, until, listens } = event;
      if (question) state.questions.set(key, { ...question, key, askedAt: at });
      if (isTimeout(key)) return {};
      if (isFirstTurn(key)) return { tries: [...step.tries, { key: logKeyOf(key), startedAt: at }] };
      const tries =
        suffixOf(key) === undefined
          ? [...step.tries, { key, startedAt: at, summary, ...(listens && { listens }) }]
          : step.tries;
      return { tries, status: question ? 'suspended' : 'running', until: kind === 'timer' ? until : undefined };
    }
    case 'held':
      return { held: event.hold };
    case 'heard':
      return { heard: { ...step.heard, [event.key]: event.taken } };
    case 'noted':
      return changeTry(step, event.key, (old) => ({ handle: { ...old.handle, ...event.handle } }));
    case 'spent':
      state.usage = plus(state.usage, event);
      return { usage: plus(step.usage ?? NO_USAGE, event) };
    case 'settled': {
      const asksMore = (): boolean =>
        isAside(event.key) && [...state.questions.keys()].some((key) => stepKeyOf(key) === step.key);
      const answered = state.questions.delete(event.key) && step.status === 'suspended' && !asksMore();
      const tries = changeTry(step, event.key, () => ({ endedAt: at, outcome: shown(event.outcome) }));
      const released = step.held && !isAside(event.key) && { held: undefined };
      return { ...tries, ...released, until: undefined, status: answered ? 'running' : step.status };
    }
    case 'stepEnded': {
      const output = assemble(shown(event), (key) => outputAt(state, key));
      const ending = { status: event.status, endedAt: at, output, error: event.error, reason: event.reason };
      if (!event.failures) return ending;
      if (failuresAddedBy(event)) state.failures = (state.failures ?? 0) + event.failures;
      return event.status === 'completed' ? { ...ending, failures: event.failures } : { ...ending, tolerated: true };
    }
  }
}

/** Every view of a run comes from here. It adds batches to `state` in place, and returns the steps that changed. */
export function foldRun(state: RunState, batches: readonly Batch[]): Set<Key> {
  const changed = new Set<Key>();
  for (const { seq, at, events } of batches) {
    if (seq <= state.seq) continue;
    state.seq = seq;
    if (state.status === 'pending') state.status = 'running';
    for (const event of events) {
      if (event.type === 'secrets') continue;
      if (event.type === 'status') state.status = event.status;
      else if (event.type === 'cancelling') state.cancelling = true;
      else if (event.type === 'held' && event.key === '') state.held = event.hold;
      else if (event.type === 'ended') {
        const result = event.result === undefined ? undefined : resultOf(outputsRead(state.steps.get(event.result)));
        Object.assign(state, { status: event.status, error: event.error, endedAt: at, result });
        state.questions.clear();
        delete state.held;
        delete state.cancelling;
      } else {
        const key = stepKeyOf(event.key);
        const opens = event.type === 'step' || event.type === 'stepEnded';
        const step: StepView | undefined =
          state.steps.get(key) ??
          (opens ? { key, id: stepIdOf(key), status: 'running', startedAt: at, tries: [] } : undefined);
        if (!step) continue;
        const change = changeOf(state, step, event, at);
        // A copy that this call made has no other reader yet, so it is mutated.
        if (changed.has(key)) Object.assign(step, change);
        else state.steps.set(key, { ...step, ...change });
        changed.add(key);
      }
    }
  }
  return changed;
}
