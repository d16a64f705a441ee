import { interpret, type RunStart } from '../engine/interpret.ts';
import type { Runtime, Timer } from '../engine/runtime.ts';
import { messageOf } from '../model/errors.ts';
import type { Outcome, Question, Report, RunEvent } from '../model/run/events.ts';
import { CANCEL_KEY, isTimeout, isWithin, suffixOf, timeoutKey, type Key } from '../model/run/keys.ts';
import type { Effect } from '../model/steps/effect.ts';
import { deadlinesOf, endAll, isWork, type Operation } from './operation.ts';
import type { Signal, Platform, Standing } from './platform.ts';
import { identityOf, type Past, type Recording, type Unsettled } from './recording.ts';
import { reporterOf, type ReportedTo } from './reporter.ts';

const [RETRY_COMMIT_MS, LAST_COMMIT_TRIES] = [50, 10];

/**
 * The Runtime of one run, on either stage. Two rules make replay exact. Each outcome reaches the
 * interpreter in a turn of its own, in the order of the journal. And nothing touches the world before
 * the record that it began is committed.
 */
export class JournaledRuntime implements Runtime {
  private readonly stage: Platform;
  private readonly open = new Map<Key, Operation>();
  private launches: Operation[] = [];
  private signals = new Map<Key, Signal>();
  private reported = new Set<string>();
  private phase: 'replay' | 'live' | 'over' = 'live';
  private ending: Extract<RunEvent, { type: 'ended' }> | undefined;
  private suspended = false;
  /** Open operations that are work, and outcomes on their way. With none, an open question suspends the run. */
  private busy = 0;
  private questions = 0;
  private flushing = false;
  /** Effects that wait for a person. */
  private asking = 0;
  private stalledAt: number | undefined;
  private readonly forReporters: ReportedTo;

  constructor(stage: Platform) {
    this.stage = stage;
    this.forReporters = {
      record: (event) => this.record(event),
      commit: () => void this.commit(),
      request: (operation) => this.request(operation),
      settle: (operation, outcome) => this.settle(operation, outcome),
      asking: (change) => void (this.asking += change),
    };
  }

  /** Starts the interpreter. With a recording, it is first brought to where that ends. */
  begin(start: RunStart, past?: Past): void {
    if (past) {
      this.phase = 'replay';
      this.reported = past.recording.reported;
      for (const { key, outcome } of past.recording.outcomes) this.stage.later(() => this.replay(key, outcome));
      this.stage.later(() => this.goLive(past.recording, past.rebooted));
    }
    interpret(start, this).catch((error: unknown) => this.fail(`Baton failed: ${messageOf(error)}`));
  }

  perform(key: Key, effect: Effect, summary?: string): Promise<Outcome> {
    return new Promise((resolve) => this.request({ key, effect, summary, resolve }));
  }

  sleep(key: Key, timer: Timer): Promise<Outcome> {
    return new Promise((resolve) => this.request({ key, timer, resolve }));
  }

  receive(key: Key, question?: Question): Promise<Outcome> {
    return new Promise((resolve) => this.request({ key, question, resolve }));
  }

  abort(prefix: Key): void {
    const exact = this.open.get(prefix);
    if (!exact && suffixOf(prefix) !== undefined) return;
    for (const operation of exact ? [exact] : this.open.values()) {
      if (!isWithin(operation.key, prefix)) continue;
      operation.aborted = true;
      if (operation.recovering) continue;
      if (operation.performance) operation.performance.abort();
      else if (this.phase === 'live') this.settle(operation, { status: 'aborted' });
    }
  }

  report(event: Report): void {
    if (event.type === 'ended' && event.status === 'cancelled')
      void this.stage.endLeftovers().then(() => this.record(event));
    else if (this.reported.size === 0 || !this.reported.has(identityOf(event))) this.record(event);
  }

  /** Hands over the signals that have come since the last look. */
  checkSignals(): void {
    if (this.phase !== 'live') return;
    const signals = this.stage.readSignals();
    if (signals.length <= this.signals.size) return;
    this.signals = new Map(signals.map((signal) => [signal.key, signal]));
    for (const { key } of signals) this.offerSignal(this.open.get(key));
    this.stage.recorder.touch();
    this.flushSoon();
  }

  /** Leaves the run as a crash would, but with its effects ended. */
  async stop(): Promise<void> {
    for (let tries = 0; this.phase === 'live' && tries < LAST_COMMIT_TRIES && !this.commit(); tries++)
      await new Promise<void>((resolve) => this.retrySoon(resolve));
    await this.release();
  }

  private request(operation: Operation): void {
    if (this.phase === 'over') return;
    this.open.set(operation.key, operation);
    if (isWork(operation)) this.busy++;
    if (operation.question) this.questions++;
    if (this.phase === 'live') this.start(operation);
  }

  private start(operation: Operation): void {
    const { key, effect, summary, timer, question } = operation;
    if (timer) operation.until = timer.until ?? this.stage.now() + timer.ms;
    const kind = effect ? 'effect' : timer ? 'timer' : 'question';
    if (effect ?? timer ?? question)
      this.record({ type: 'began', key, kind, summary, until: operation.until, question });
    // A turn touches nothing, so it need not wait for its record.
    if (effect?.type === 'turn') this.launch(operation);
    else if (effect ?? timer) this.launches.push(operation);
    else this.offerSignal(operation);
  }

  private launch(operation: Operation): void {
    const { key, effect, timer, until, settling } = operation;
    if (settling) return;
    if (timer) return void (operation.clock = this.stage.setTimer(timer.kind, until!, () => this.ring(operation)));
    const performance = (operation.performance = this.stage.perform(key, effect!, reporterOf(this.forReporters, key)));
    void performance.outcome.then((outcome) => this.settle(operation, outcome));
  }

  private ring(operation: Operation): void {
    // An answer that another process stored in time counts, though no look has found it yet.
    if (operation.timer?.kind === 'deadline') this.checkSignals();
    this.settle(operation, { status: 'done', output: {} });
  }

  /** An answer that came after its question's deadline is too late, even if both were found together. */
  private offerSignal(operation: Operation | undefined): void {
    const signal = operation && this.signals.get(operation.key);
    if (!signal || signal.at > (this.open.get(timeoutKey(signal.key))?.until ?? Infinity)) return;
    this.settle(operation, { status: 'done', output: signal.output });
  }

  private settle(operation: Operation, outcome: Outcome): void {
    if (operation.settling || this.phase === 'over') return;
    operation.settling = true;
    operation.clock?.pause();
    this.busy++;
    this.stage.later(() => {
      this.busy--;
      this.record({ type: 'settled', key: operation.key, outcome });
      this.deliver(operation, outcome);
    });
  }

  private deliver(operation: Operation, outcome: Outcome): void {
    if (this.phase === 'over') return;
    this.open.delete(operation.key);
    if (isWork(operation)) this.busy--;
    if (operation.question) this.questions--;
    operation.resolve(outcome);
  }

  private replay(key: Key, outcome: Outcome): void {
    const operation = this.open.get(key);
    if (operation) this.deliver(operation, outcome);
    else
      this.fail(
        `The journal does not match the workflow: it has a result for "${key}", which the replay never asked for.`,
      );
  }

  private goLive({ unsettled, asides, lastAt, idleMs }: Recording, rebooted: boolean): void {
    if (this.phase === 'over' || this.ending) return;
    const stray = [...unsettled.keys()].find((key) => !this.open.has(key));
    if (stray)
      return this.fail(`The journal does not match the workflow: "${stray}" began, but the replay never started it.`);
    this.phase = 'live';
    const gap = Math.max(0, this.stage.now() - lastAt);
    this.record({ type: 'status', status: 'running', idleMs: gap });
    for (const key of asides) this.record({ type: 'settled', key, outcome: { status: 'aborted' } });
    for (const operation of this.open.values()) {
      const past = unsettled.get(operation.key);
      if (past) this.takeUp(operation, past, idleMs + gap - past.idleMs, rebooted);
      else this.start(operation);
      if (operation.aborted && !operation.performance) this.settle(operation, { status: 'aborted' });
    }
    this.checkSignals();
  }

  private takeUp(operation: Operation, past: Unsettled, idleSince: number, rebooted: boolean): void {
    const { key, effect, timer } = operation;
    const { began } = past;
    const interrupted = { status: 'interrupted', rebooted, until: began.until } as const;
    if (began.question) this.stage.recorder.stillAsks({ ...began.question, key, askedAt: past.at });
    if (effect && this.stage.recover) {
      const recovery = this.stage.recover(key, effect, past, reporterOf(this.forReporters, key));
      [operation.performance, operation.recovering] = [recovery, true];
      void recovery.outcome.then((outcome) => this.settle(operation, outcome ?? interrupted));
    } else if (effect) this.launches.push(operation);
    else if (timer && rebooted && !isTimeout(key)) this.settle(operation, interrupted);
    else if (timer) {
      operation.until = began.until! + (timer.kind === 'budget' ? idleSince : 0);
      this.launches.push(operation);
    }
  }

  /** Budgets count work, and stand still while all the work there is waits for a person. */
  private pace(): void {
    const stalled = this.questions > 0 && this.asking >= this.busy;
    if (stalled === (this.stalledAt !== undefined)) return;
    if (!stalled) this.record({ type: 'status', status: 'running', idleMs: this.stage.now() - this.stalledAt! });
    this.stalledAt = stalled ? this.stage.now() : undefined;
    for (const { timer, clock, settling } of this.open.values())
      if (timer?.kind === 'budget' && !settling) clock?.[stalled ? 'pause' : 'resume']?.();
  }

  private fail(error: string): void {
    if (!this.ending) this.record({ type: 'ended', key: '', status: 'failed', error });
  }

  private record(event: RunEvent): void {
    if (this.phase === 'over' || this.ending) return;
    this.stage.recorder.add(event);
    if (event.type === 'ended') this.ending = event;
    this.flushSoon();
  }

  private retrySoon(task: () => void): void {
    this.stage.setTimer('budget', this.stage.now() + RETRY_COMMIT_MS, task);
  }

  private flushSoon(): void {
    if (this.flushing) return;
    this.flushing = true;
    this.stage.later(() => this.flush());
  }

  private flush(): void {
    const idle = (): boolean => this.busy === 0 && this.questions > 0;
    // A deadline that has passed would wake the run as soon as it was parked.
    if (idle())
      for (const deadline of deadlinesOf(this.open.values()))
        if (deadline.until! <= this.stage.now()) this.ring(deadline);
    if (this.phase === 'live') this.pace();
    const waits = idle();
    if (this.phase === 'live' && waits !== this.suspended) {
      this.record({ type: 'status', status: waits ? 'suspended' : 'running' });
      this.suspended = waits;
    }
    if (!this.commit(waits)) return this.retrySoon(() => this.flush());
    this.flushing = false;
    if (this.ending ?? (waits && this.stage.parks)) return void this.release();
    // A cancel that is on its way to the interpreter brings another flush, and may call these off.
    if (this.open.get(CANCEL_KEY)?.settling) return;
    const { launches } = this;
    this.launches = [];
    if (this.phase === 'live') for (const operation of launches) this.launch(operation);
  }

  /** Returns false where the events are still to be written. */
  private commit(park = false): boolean {
    if (this.phase === 'over') return true;
    const standing = (): Standing => {
      const deadlines = park ? deadlinesOf(this.open.values()).map(({ until }) => until!) : [];
      return {
        status: this.ending?.status ?? (park ? 'suspended' : 'running'),
        release: park || this.ending !== undefined,
        deadline: deadlines.length > 0 ? Math.min(...deadlines) : undefined,
        signalsRead: this.signals.size,
      };
    };
    const commit = this.stage.recorder.commit(standing);
    if (commit === 'lease-lost') void this.release();
    return commit !== 'later';
  }

  /** Drops the interpreter, whose promises then never settle. */
  private async release(): Promise<void> {
    if (this.phase === 'over') return;
    this.phase = 'over';
    const ended = endAll([...this.open.values()]);
    this.open.clear();
    await ended;
    this.stage.released();
  }
}
