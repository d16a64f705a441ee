import { CancellationScope, continueAsNew, defineQuery, defineSignal, setHandler } from '@temporalio/workflow';
import type { Answer, Batch, RunEvent } from '../../model/run/events.ts';
import { CANCEL_KEY, type Key } from '../../model/run/keys.ts';
import { JournaledRuntime } from '../../runtime/journaled-runtime.ts';
import type { Signal, Platform } from '../../runtime/platform.ts';
import { readRecording } from '../../runtime/recording.ts';
import type { Reporter } from '../../runtime/reporter.ts';
import { secretsAt } from '../../store/vault.ts';
import { BATCHES_A_PAGE, names, type News, type RunInput, type Told } from '../contract.ts';
import { withoutFinished } from './checkouts.ts';
import { endOrRenewal } from './continue-as-new.ts';
import { Dispatch } from './dispatch.ts';
import { releaseFiring } from './firing.ts';
import { turns } from './task-order.ts';
import { alarms } from './timers.ts';

export { batonFiring } from './firing.ts';

/** Lets effects under way reach their run. Returns the reporters, by key. */
function hearEffects(): Map<Key, Reporter> {
  const reporters = new Map<Key, Reporter>();
  const asked = new Map<string, { withdrawal: AbortController; answer?: Answer | null }>();
  setHandler(defineQuery<Answer | null | 'waiting', [Key, number]>(names.answer), (key, number) => {
    const answer = asked.get(`${key} ${number}`)?.answer;
    return answer === undefined ? 'waiting' : answer;
  });
  setHandler(defineSignal<[Told?]>(names.told), (told) => {
    if (!told) return;
    const reporter = reporters.get(told.key);
    if ('note' in told) reporter?.note(told.note);
    else if ('spent' in told) reporter?.spent(told.spent);
    else if ('withdraw' in told) asked.get(`${told.key} ${told.withdraw}`)?.withdrawal.abort();
    else {
      const entry: NonNullable<ReturnType<typeof asked.get>> = { withdrawal: new AbortController() };
      asked.set(`${told.key} ${told.ask}`, entry);
      void reporter?.ask(told.question, entry.withdrawal.signal).then((answer) => (entry.answer = answer ?? null));
    }
  });
  return reporters;
}

async function conduct(input: RunInput, cancelled: Promise<unknown>): Promise<Batch[] | RunInput> {
  const { start, past } = input;
  const batches = past?.batches ?? [];
  const signals = new Map(past?.signals.map((signal) => [signal.key, signal]));
  const recording = past && readRecording(batches, Date.parse(start.startedAt));
  const secrets = [...secretsAt(start), ...(recording?.secrets ?? [])];
  const dispatch = new Dispatch(input.commit, past?.homes);
  const reporters = hearEffects();
  const [later, setAlarm] = [turns(), alarms()];
  let events: RunEvent[] = [];
  let [ended, tasks] = [false, 0];

  const perform: Platform['perform'] = (key, effect, reporter) => {
    const withdrawal = new AbortController();
    // A lost worker cannot withdraw its questions.
    const ask: Reporter['ask'] = (question, signal) => {
      const either = new AbortController();
      for (const each of [signal, withdrawal.signal]) each.addEventListener('abort', () => either.abort());
      return reporter.ask(question, either.signal);
    };
    reporters.set(key, { ...reporter, ask });
    const performance = dispatch.perform(() => ({ runId: start.runId, key, effect, secrets }), reporter);
    const outcome = performance.outcome.finally(() => {
      reporters.delete(key);
      withdrawal.abort();
    });
    return { ...performance, outcome };
  };
  const conductor = new JournaledRuntime({
    recorder: {
      add(event) {
        if (event.type === 'secrets') secrets.push(event.values);
        if (event.type === 'status' && event.status === 'suspended') releaseFiring();
        events.push(event);
      },
      stillAsks() {},
      touch() {},
      commit() {
        if (events.length > 0) batches.push({ seq: batches.length + 1, at: Date.now(), events });
        events = [];
        return 'done';
      },
    },
    parks: false,
    now: () => Date.now(),
    later(task) {
      tasks++;
      later(() => (tasks--, task()));
    },
    setTimer: (_, until, ring) => setAlarm(until, ring),
    perform,
    endLeftovers: () => dispatch.endLeftovers(start.runId),
    readSignals: () => [...signals.values()],
    released: () => (ended = true),
  });

  const hear = ({ key, output }: Omit<Signal, 'at'>): void => {
    if (!signals.has(key)) signals.set(key, { key, output, at: Date.now() });
    conductor.checkSignals();
  };
  setHandler(defineQuery<News, [number]>(names.news), (seq) => ({
    batches: batches.slice(seq, seq + BATCHES_A_PAGE),
    heard: [...signals.keys()],
  }));
  conductor.begin(start, recording && { recording, rebooted: false });
  // The codec gives nothing for a signal that was not sealed with the key.
  setHandler(defineSignal<[Signal?]>(names.signal), (signal) => signal && hear(signal));
  cancelled.catch(() => hear({ key: CANCEL_KEY, output: {} }));

  await endOrRenewal(dispatch, { ended: () => ended, idle: () => tasks === 0 });
  if (ended) return batches;
  const homes = withoutFinished(dispatch.homes, batches);
  return { ...input, past: { batches, signals: [...signals.values()], homes } };
}

/** A run. Its result is its whole journal, so that reading a run that has ended needs no worker. */
export async function batonRun(input: RunInput): Promise<Batch[]> {
  const cancelled = CancellationScope.current().cancelRequested;
  // A cancel from Temporal's own tools is Baton's cancel, after which `finally` must still be able to run.
  const next = await CancellationScope.nonCancellable(() => conduct(input, cancelled));
  return Array.isArray(next) ? next : continueAsNew<typeof batonRun>(next);
}
