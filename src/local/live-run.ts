import { setTimeout as sleep } from 'node:timers/promises';
import type { EffectHost } from '../effects/context.ts';
import { endLeftovers } from '../effects/leftovers.ts';
import { interpret, type RunStart } from '../engine/interpret.ts';
import type { Runtime, Timer } from '../engine/runtime.ts';
import type { Effect } from '../model/effect.ts';
import { messageOf } from '../model/errors.ts';
import type { Outcome, Question, Report, RunEvent } from '../model/events.ts';
import type { JsonObject } from '../model/json.ts';
import { CANCEL_KEY, isWithin, type Key } from '../model/keys.ts';
import type { Standing } from './journal.ts';
import { armTimer, deadlinesOf, endAll, isWork, launchEffect, recoverEffect, type Operation } from './operation.ts';
import { identityOf, type Recording, type Unsettled } from './recording.ts';
import type { RunWriter } from './run-writer.ts';
import { siteOf, type SiteRun } from './site.ts';
import type { StoredEvent, Vault } from './vault.ts';

const [RETRY_COMMIT_MS, LAST_COMMIT_TRIES] = [50, 10];

export interface Signal {
  key: Key;
  at: number;
  output: JsonObject;
}

export interface LiveRunParts {
  start: RunStart;
  host: EffectHost;
  vault: Vault;
  writer: RunWriter;
  readSignals(): Signal[];
  committed(events: StoredEvent[]): void;
  /** The run has ended, is parked, or is another process's now. */
  released(): void;
}

/**
 * The embedded Runtime, for one run while this process owns it. Two rules make replay exact. Each outcome reaches the
 * interpreter in a turn of the event loop of its own, in the order of the journal. And nothing touches the world before
 * the record that it began is committed.
 */
export class LiveRun implements Runtime {
  private readonly parts: LiveRunParts;
  private readonly open = new Map<Key, Operation>();
  private launches: Operation[] = [];
  private signals = new Map<Key, Signal>();
  private reported = new Set<string>();
  private phase: 'replay' | 'live' | 'over' = 'live';
  private ending: Extract<RunEvent, { type: 'ended' }> | undefined;
  private suspended = false;
  /** Open operations that are work, and outcomes on their way. With none, an open question suspends the run. */
  private busy = 0;
  private flushing = false;
  /** Effects that wait for a person. */
  private asking = 0;
  private stalledAt: number | undefined;
  private readonly forSites: SiteRun;

  constructor(parts: LiveRunParts) {
    this.parts = parts;
    this.forSites = {
      host: parts.host,
      runId: parts.start.runId,
      masker: parts.vault.masker,
      record: (event) => this.record(event),
      commit: () => void this.commit(),
      request: (operation) => this.request(operation),
      settle: (operation, outcome) => this.settle(operation, outcome),
      asking: (change) => void (this.asking += change),
    };
  }

  /** Starts the interpreter. With a recording, it is first brought to where that ends. */
  begin(past?: { recording: Recording; rebooted: boolean }): void {
    if (past) {
      this.phase = 'replay';
      this.reported = past.recording.reported;
      this.parts.vault.masker.add(past.recording.secrets);
      for (const { key, outcome } of past.recording.outcomes) setImmediate(() => this.replay(key, outcome));
      setImmediate(() => this.goLive(past.recording, past.rebooted));
    }
    interpret(this.parts.start, this).catch((error: unknown) => this.fail(`Baton failed: ${messageOf(error)}`));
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
    if (!exact && prefix.includes('#')) return;
    for (const operation of exact ? [exact] : this.open.values()) {
      if (!isWithin(operation.key, prefix)) continue;
      operation.aborted = true;
      if (operation.recovering) continue;
      if (operation.performance) operation.performance.abort();
      else if (this.phase === 'live') this.settle(operation, { status: 'aborted' });
    }
  }

  report(event: Report): void {
    if (event.type === 'secrets') this.parts.vault.masker.add(event.values);
    if (event.type === 'ended' && event.status === 'cancelled')
      void endLeftovers(this.parts.start.runId).then(() => this.record(event));
    else if (this.reported.size === 0 || !this.reported.has(identityOf(event))) this.record(event);
  }

  /** Hands over the signals that have come since the last look. */
  checkSignals(): void {
    if (this.phase !== 'live') return;
    const signals = this.parts.readSignals();
    if (signals.length <= this.signals.size) return;
    this.signals = new Map(signals.map((signal) => [signal.key, signal]));
    for (const { key } of signals) this.offerSignal(this.open.get(key));
    this.parts.writer.touch();
    this.flushSoon();
  }

  /** Leaves the run as a crash would, but with its effects ended. */
  async stop(): Promise<void> {
    for (let tries = 0; this.phase === 'live' && tries < LAST_COMMIT_TRIES && !this.commit(); tries++)
      await sleep(RETRY_COMMIT_MS);
    await this.release();
  }

  private request(operation: Operation): void {
    if (this.phase === 'over') return;
    this.open.set(operation.key, operation);
    if (isWork(operation)) this.busy++;
    if (this.phase === 'live') this.start(operation);
  }

  private start(operation: Operation): void {
    const { key, effect, summary, timer, question } = operation;
    if (timer) operation.until = timer.until ?? Date.now() + timer.ms;
    const kind = effect ? 'effect' : timer ? 'timer' : 'question';
    if (effect ?? timer ?? question)
      this.record({ type: 'began', key, kind, summary, until: operation.until, question });
    // A turn touches nothing, so it need not wait for its record.
    if (effect?.type === 'turn') this.launch(operation);
    else if (effect ?? timer) this.launches.push(operation);
    else this.offerSignal(operation);
  }

  private launch(operation: Operation): void {
    if (operation.settling) return;
    if (operation.timer) armTimer(operation, () => this.ring(operation));
    else
      void launchEffect(operation, siteOf(this.forSites, operation)).then((outcome) => this.settle(operation, outcome));
  }

  private ring(operation: Operation): void {
    // An answer that another process stored in time counts, though no look has found it yet.
    if (operation.timer?.kind === 'deadline') this.checkSignals();
    this.settle(operation, { status: 'done', output: {} });
  }

  /** An answer that came after its question's deadline is too late, even if both were found together. */
  private offerSignal(operation: Operation | undefined): void {
    const signal = operation && this.signals.get(operation.key);
    if (!signal || signal.at > (this.open.get(`${signal.key}#timeout`)?.until ?? Infinity)) return;
    this.settle(operation, { status: 'done', output: signal.output });
  }

  private settle(operation: Operation, outcome: Outcome): void {
    if (operation.settling || this.phase === 'over') return;
    operation.settling = true;
    operation.disarm?.();
    this.busy++;
    setImmediate(() => {
      this.busy--;
      this.record({ type: 'settled', key: operation.key, outcome });
      this.deliver(operation, outcome);
    });
  }

  private deliver(operation: Operation, outcome: Outcome): void {
    if (this.phase === 'over') return;
    this.open.delete(operation.key);
    if (isWork(operation)) this.busy--;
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
    const gap = Math.max(0, Date.now() - lastAt);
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

  private takeUp(
    operation: Operation,
    { began, at, handle, usage }: Unsettled,
    idleSince: number,
    rebooted: boolean,
  ): void {
    const { key, effect, timer } = operation;
    const interrupted = { status: 'interrupted', rebooted, until: began.until } as const;
    if (began.question) this.parts.writer.questions.set(key, { ...began.question, key, askedAt: at });
    if (effect)
      void recoverEffect(operation, handle, { ...siteOf(this.forSites, operation), spentBefore: usage }).then(
        (outcome) => this.settle(operation, outcome ?? interrupted),
      );
    else if (timer && rebooted && !key.endsWith('#timeout')) this.settle(operation, interrupted);
    else if (timer) {
      operation.until = began.until! + (timer.kind === 'budget' ? idleSince : 0);
      this.launches.push(operation);
    }
  }

  /** Budgets count work, and stand still while all the work there is waits for a person. */
  private pace(): void {
    const stalled = this.asking > 0 && this.asking >= this.busy;
    if (stalled === (this.stalledAt !== undefined)) return;
    if (!stalled) this.record({ type: 'status', status: 'running', idleMs: Date.now() - this.stalledAt! });
    this.stalledAt = stalled ? Date.now() : undefined;
    for (const { countdown, settling } of this.open.values())
      if (!settling) countdown?.[stalled ? 'pause' : 'resume']();
  }

  private fail(error: string): void {
    if (!this.ending) this.record({ type: 'ended', key: '', status: 'failed', error });
  }

  private record(event: RunEvent): void {
    if (this.phase === 'over' || this.ending) return;
    const stored = this.parts.writer.add(event);
    if (stored.type === 'ended') this.ending = stored;
    this.flushSoon();
  }

  private flushSoon(): void {
    if (this.flushing) return;
    this.flushing = true;
    setImmediate(() => this.flush());
  }

  private flush(): void {
    const idle = (): boolean => this.busy === 0 && this.parts.writer.questions.size > 0;
    // A deadline that has passed would wake the run as soon as it was parked.
    if (idle())
      for (const deadline of deadlinesOf(this.open.values())) if (deadline.until! <= Date.now()) this.ring(deadline);
    this.pace();
    const waits = idle();
    if (this.phase === 'live' && waits !== this.suspended) {
      this.record({ type: 'status', status: waits ? 'suspended' : 'running' });
      this.suspended = waits;
    }
    if (!this.commit(waits)) return void setTimeout(() => this.flush(), RETRY_COMMIT_MS);
    this.flushing = false;
    if (this.ending ?? waits) return void this.release();
    // A cancel that is on its way to the interpreter brings another flush, and may call these off.
    if (this.open.get(CANCEL_KEY)?.settling) return;
    const { launches } = this;
    this.launches = [];
    if (this.phase === 'live') for (const operation of launches) this.launch(operation);
  }

  /** Returns false where the events are still to be written. */
  private commit(park = false): boolean {
    if (this.phase === 'over') return true;
    const standing = (): Omit<Standing, 'questions'> => {
      const deadlines = park ? deadlinesOf(this.open.values()).map(({ until }) => until!) : [];
      return {
        status: this.ending?.status ?? (park ? 'suspended' : 'running'),
        error: this.ending?.error,
        release: park || this.ending !== undefined,
        deadline: deadlines.length > 0 ? Math.min(...deadlines) : undefined,
        signalsRead: this.signals.size,
      };
    };
    const commit = this.parts.writer.commit(standing, (events) => this.parts.committed(events));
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
    this.parts.released();
  }
}
