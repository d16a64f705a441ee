import { CancellationScope, continueAsNew, defineQuery, defineSignal, setHandler } from '@temporalio/workflow';
import type { Answer, Batch, RunEvent } from '../../model/run/events.ts';
import { CANCEL_KEY, type Key } from '../../model/run/keys.ts';
import { JournaledRuntime } from '../../runtime/journaled-runtime.ts';
import type { Signal, Platform } from '../../runtime/platform.ts';
import { readRecording } from '../../runtime/recording.ts';
import type { Message, Reporter } from '../../runtime/reporter.ts';
import { secretsAt } from '../../store/vault.ts';
import { BATCHES_PER_PAGE, names, type JournalPage, type RunInput, type EffectMessage } from '../contract.ts';
import { withoutFinished } from './checkouts.ts';
import { endOrContinueAsNew } from './continue-as-new.ts';
import { Dispatch } from './dispatch.ts';
import { releaseFiring } from './firing.ts';
import { immediates } from './task-order.ts';
import { alarms } from './timers.ts';

export { batonFiring } from './firing.ts';

/** Handles the signals and queries of running effects. Returns the reporters, by key. */
function handleEffectMessages(): Map<Key, Reporter> {
  const reporters = new Map<Key, Reporter>();
  const asked = new Map<string, { withdrawal: AbortController; answer?: Answer | null | 'told' }>();
  setHandler(defineQuery<Answer | null | 'waiting' | 'told', [Key, number]>(names.answer), (key, number) => {
    const answer = asked.get(`${key} ${number}`)?.answer;
    return answer === undefined ? 'waiting' : answer;
  });
  setHandler(defineQuery<Message[], [Key]>(names.messages), (key) => reporters.get(key)?.messages() ?? []);
  setHandler(defineSignal<[EffectMessage?]>(names.told), (message) => {
    if (!message) return;
    const reporter = reporters.get(message.key);
    if ('note' in message) reporter?.note(message.note);
    else if ('spent' in message) reporter?.spent(message.spent);
    else if ('hold' in message) reporter?.hold(message.hold ?? undefined);
    else if ('heard' in message) reporter?.heard(message.heard, message.taken);
    else if ('withdraw' in message) asked.get(`${message.key} ${message.withdraw}`)?.withdrawal.abort();
    else {
      const entry: NonNullable<ReturnType<typeof asked.get>> = { withdrawal: new AbortController() };
      asked.set(`${message.key} ${message.ask}`, entry);
      void reporter
        ?.ask(message.question, entry.withdrawal.signal, () => (entry.answer ??= 'told'))
        .then((answer) => (entry.answer = answer ?? null));
    }
  });
  return reporters;
}

async function execute(input: RunInput, cancelled: Promise<unknown>): Promise<Batch[] | RunInput> {
  const { start, past } = input;
  const batches = past?.batches ?? [];
  const signals = new Map(past?.signals.map((signal) => [signal.key, signal]));
  const recording = past && readRecording(batches, Date.parse(start.startedAt));
  const secrets = [...secretsAt(start), ...(recording?.secrets ?? [])];
  const dispatch = new Dispatch(input.commit, past?.homes);
  const reporters = handleEffectMessages();
  const [later, setAlarm] = [immediates(), alarms()];
  let events: RunEvent[] = [];
  let [ended, tasks] = [false, 0];

  const perform: Platform['perform'] = (key, effect, reporter) => {
    const withdrawal = new AbortController();
    // A lost worker cannot withdraw its questions.
    const ask: Reporter['ask'] = (question, signal, onTold) => {
      const either = new AbortController();
      for (const each of [signal, withdrawal.signal]) each.addEventListener('abort', () => either.abort());
      return reporter.ask(question, either.signal, onTold);
    };
    reporters.set(key, { ...reporter, ask });
    const said = (): Message[] | undefined => (effect.type === 'agent' ? reporter.messages() : undefined);
    const running = dispatch.perform(() => ({ runId: start.runId, key, effect, secrets, messages: said() }), reporter);
    const outcome = running.outcome.finally(() => {
      reporters.delete(key);
      withdrawal.abort();
    });
    return { ...running, outcome };
  };
  const runtime = new JournaledRuntime({
    recorder: {
      add(event) {
        if (event.type === 'secrets') secrets.push(event.values);
        if (event.type === 'status' && event.status === 'suspended') releaseFiring();
        events.push(event);
      },
      restoreQuestion() {},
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
    setTimer: (_, until, onDue) => setAlarm(until, onDue),
    perform,
    endLeftovers: () => dispatch.endLeftovers(start.runId),
    readSignals: () => [...signals.values()],
    released: () => (ended = true),
  });

  const receive = ({ key, output }: Omit<Signal, 'at'>): void => {
    if (!signals.has(key)) signals.set(key, { key, output, at: Date.now() });
    runtime.checkSignals();
  };
  setHandler(defineQuery<JournalPage, [number]>(names.news), (seq) => ({
    batches: batches.slice(seq, seq + BATCHES_PER_PAGE),
    heard: [...signals.keys()],
  }));
  runtime.begin(start, recording && { recording, rebooted: false });
  // The codec gives nothing for a signal that was not sealed with the key.
  setHandler(defineSignal<[Signal?]>(names.signal), (signal) => signal && receive(signal));
  cancelled.catch(() => receive({ key: CANCEL_KEY, output: {} }));

  await endOrContinueAsNew(dispatch, { ended: () => ended, idle: () => tasks === 0 });
  if (ended) return batches;
  const homes = withoutFinished(dispatch.checkouts, batches);
  return { ...input, past: { batches, signals: [...signals.values()], homes } };
}

/** A run. Its result is its whole journal, so that reading a run that has ended needs no worker. */
export async function batonRun(input: RunInput): Promise<Batch[]> {
  const cancelled = CancellationScope.current().cancelRequested;
  // A cancel from Temporal's own tools is Baton's cancel, after which `finally` must still be able to run.
  const next = await CancellationScope.nonCancellable(() => execute(input, cancelled));
  return Array.isArray(next) ? next : continueAsNew<typeof batonRun>(next);
}
