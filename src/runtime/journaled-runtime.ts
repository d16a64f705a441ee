import { interpret, type RunStart } from '../engine/interpret.ts';
import type { Runtime, Timer } from '../engine/runtime.ts';
import { messageOf } from '../model/errors.ts';
import type { Outcome, Question, Report, RunEvent } from '../model/run/events.ts';
import { CANCEL_KEY, isMessageFor, isTimeout, isWithin, suffixOf, timeoutKey, type Key } from '../model/run/keys.ts';
import type { Effect } from '../model/steps/effect.ts';
import { CallTitles } from './call-titles.ts';
import { Holds } from './holds.ts';
import { deadlinesOf, endAll, isWork, type Operation } from './operation.ts';
import type { Moment, Signal, Platform, RunStatusUpdate } from './platform.ts';
import { identityOf, type Past, type Recording, type Unsettled } from './recording.ts';
import { reporterOf, type ReporterHost } from './reporter.ts';
import { countOnWaitWork, firstUnheard, markHeard } from './waits.ts';

const [RETRY_COMMIT_MS, LAST_COMMIT_TRIES] = [50, 10];

/**
 * The Runtime of one run, on either platform. Two rules make replay exact. Each outcome reaches the interpreter in its
 * own event-loop task, in journal order. And no effect starts before its `began` event is committed.
 */
export class JournaledRuntime implements Runtime {
  private readonly platform: Platform;
  private readonly open = new Map<Key, Operation>();
  private launches: Operation[] = [];
  private signals = new Map<Key, Signal>();
  private reported = new Set<string>();
  private phase: 'replay' | 'live' | 'over' = 'live';
  private ending: Extract<RunEvent, { type: 'ended' }> | undefined;
  private suspended = false;
  /** Counts open effects and waits, and outcomes not yet delivered. At zero, an open question suspends the run. */
  private busy = 0;
  private questions = 0;
  private flushing = false;
  /** Effects that wait for a person. */
  private asking = 0;
  private stalledAt: number | undefined;
  /** Where its steps work. Undefined is the user's folder. */
  private readonly worktrees = new Set<string | undefined>();
  private codeDue: Moment | undefined;
  private codeRecorded: Moment | undefined;
  private waitListener: Operation | undefined;
  /** The messages that came too late for their agent. */
  private missed = new Set<Key>();
  private readonly holds = new Holds(this.open, (event) => this.record(event));
  private readonly titles = new CallTitles();
  private readonly reporterHost: ReporterHost;

  constructor(platform: Platform) {
    this.platform = platform;
    this.reporterHost = {
      record: (event) => this.record(event),
      commit: () => void this.commit(),
      request: (operation) => this.request(operation),
      settle: (operation, outcome) => this.settle(operation, outcome),
      asking: (change) => void (this.asking += change),
      hold: (key, hold) => this.holds.set(key, hold),
      messagesFor: (attempt) =>
        [...this.signals.values()].filter(({ key }) => isMessageFor(key, attempt) && !this.missed.has(key)),
      missed: (key) => void this.missed.add(key),
    };
  }

  /** Starts the interpreter. With a recording, it first replays that. */
  begin(start: RunStart, past?: Past): void {
    if (!start.workflow.worktree) this.worktrees.add(undefined);
    if (past) {
      this.phase = 'replay';
      ({ reported: this.reported, missed: this.missed, held: this.holds.ofRun } = past.recording);
      for (const { key, outcome } of past.recording.outcomes) this.platform.later(() => this.replay(key, outcome));
      this.platform.later(() => this.goLive(past.recording, past.rebooted));
    }
    interpret(start, this).catch((error: unknown) => this.fail(`Baton failed: ${messageOf(error)}`));
  }

  perform(key: Key, effect: Effect, summary?: string): Promise<Outcome> {
    if (effect.place?.worktree) this.worktrees.add(effect.place.worktree.dir);
    return new Promise((resolve) => this.request({ key, effect, summary, resolve }));
  }

  sleep(key: Key, timer: Timer): Promise<Outcome> {
    return new Promise((resolve) => this.request({ key, timer, resolve }));
  }

  receive(key: Key, question?: Question): Promise<Outcome> {
    return new Promise((resolve) => this.request({ key, question, resolve }));
  }

  nextWait(key: Key): Promise<Outcome> {
    return new Promise((resolve) => this.request((this.waitListener = { key, resolve })));
  }

  told(key: Key): void {
    this.open.get(key)?.onTold?.();
  }

  abort(prefix: Key): void {
    const exact = this.open.get(prefix);
    if (!exact && suffixOf(prefix) !== undefined) return;
    for (const operation of exact ? [exact] : this.open.values()) {
      if (!isWithin(operation.key, prefix)) continue;
      operation.aborted = true;
      if (operation.recovering) continue;
      if (operation.running) operation.running.abort();
      else if (this.phase === 'live') this.settle(operation, { status: 'aborted' });
    }
  }

  report(event: Report): void {
    this.titles.learn(event);
    if (event.type === 'ended' && (event.status === 'cancelled' || event.timedOut))
      void this.platform.endLeftovers().then(() => this.record(event));
    else if (this.reported.size === 0 || !this.reported.has(identityOf(event))) this.record(event);
  }

  /** Delivers the signals that have arrived since the last check. */
  checkSignals(): void {
    if (this.phase !== 'live') return;
    const signals = this.platform.readSignals();
    if (signals.length <= this.signals.size) return;
    this.signals = new Map(signals.map((signal) => [signal.key, signal]));
    for (const { key } of signals) this.offerSignal(this.open.get(key));
    this.platform.recorder.touch();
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
    const { key, effect, summary, timer } = operation;
    const question = operation.question && this.titles.titled(key, operation.question);
    const listens = effect?.type === 'agent' || undefined;
    if (timer) operation.until = timer.until ?? this.platform.now() + timer.ms;
    const kind = effect ? 'effect' : timer ? 'timer' : 'question';
    if (effect ?? timer ?? question)
      this.record({ type: 'began', key, kind, summary, until: operation.until, question, listens });
    // A script turn has no side effects, so it need not wait for the commit.
    if (effect?.type === 'turn') this.launch(operation);
    else if (effect ?? timer) this.launches.push(operation);
    else this.offerSignal(operation);
  }

  private launch(operation: Operation): void {
    const { key, effect, timer, until, settling } = operation;
    if (settling) return;
    if (timer?.why) this.holds.set(key, { why: timer.why, until });
    if (timer)
      return void (operation.timerHandle = this.platform.setTimer(timer.kind, until!, () => this.fireTimer(operation)));
    const running = (operation.running = this.platform.perform(key, effect!, reporterOf(this.reporterHost, key)));
    void running.outcome.then((outcome) => this.settle(operation, outcome));
  }

  private fireTimer(operation: Operation): void {
    // An answer that another process stored in time counts, even if no poll has read it yet.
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
    operation.timerHandle?.pause();
    this.busy++;
    this.platform.later(() => {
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
    if (operation === this.waitListener) markHeard(this.open, outcome);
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
    const unmatched = [...unsettled.keys()].find((key) => !this.open.has(key));
    if (unmatched)
      return this.fail(
        `The journal does not match the workflow: "${unmatched}" began, but the replay never started it.`,
      );
    [this.phase, this.codeDue] = ['live', 'resumes'];
    const gap = Math.max(0, this.platform.now() - lastAt);
    this.record({ type: 'status', status: 'running', idleMs: gap });
    for (const key of asides) this.record({ type: 'settled', key, outcome: { status: 'aborted' } });
    for (const operation of this.open.values()) {
      const past = unsettled.get(operation.key);
      if (past) this.resumeOperation(operation, past, idleMs + gap - past.idleMs, rebooted);
      else this.start(operation);
      if (operation.aborted && !operation.running) this.settle(operation, { status: 'aborted' });
    }
    this.checkSignals();
  }

  private resumeOperation(operation: Operation, past: Unsettled, idleSince: number, rebooted: boolean): void {
    const { key, effect, timer } = operation;
    const { began } = past;
    const interrupted = { status: 'interrupted', rebooted, until: began.until } as const;
    if (began.question) this.platform.recorder.restoreQuestion({ ...began.question, key, askedAt: past.at });
    const hasBegun = past.handle.queued !== true || rebooted;
    if (effect && hasBegun && this.platform.recover) {
      const recovery = this.platform.recover(key, effect, past, reporterOf(this.reporterHost, key));
      [operation.running, operation.recovering] = [recovery, true];
      void recovery.outcome.then((outcome) => this.settle(operation, outcome ?? interrupted));
    } else if (effect) this.launches.push(operation);
    else if (timer && rebooted && !isTimeout(key)) this.settle(operation, interrupted);
    else if (timer) {
      operation.until = began.until! + (timer.kind === 'budget' ? idleSince : 0);
      this.launches.push(operation);
    }
  }

  /** A time budget counts working time, so it is paused while all open work waits for a person. */
  private pauseBudgetsIfStalled(): void {
    const telling = this.waitListener && this.questions > 0 ? countOnWaitWork(this.open.values()) : 0;
    const stalled = this.questions > 0 && this.asking + telling >= this.busy;
    if (stalled === (this.stalledAt !== undefined)) return;
    if (!stalled) this.record({ type: 'status', status: 'running', idleMs: this.platform.now() - this.stalledAt! });
    this.stalledAt = stalled ? this.platform.now() : undefined;
    for (const { timer, timerHandle, settling } of this.open.values())
      if (timer?.kind === 'budget' && !settling) timerHandle?.[stalled ? 'pause' : 'resume']?.();
  }

  private fail(error: string): void {
    if (!this.ending) this.record({ type: 'ended', key: '', status: 'failed', error });
  }

  private record(event: RunEvent): void {
    if (this.phase === 'over' || this.ending) return;
    this.platform.recorder.add(event);
    if (event.type === 'ended') this.ending = event;
    if (event.type === 'ended' && event.status !== 'completed') this.codeDue = 'ends';
    this.flushSoon();
  }

  private retrySoon(task: () => void): void {
    this.platform.setTimer('budget', this.platform.now() + RETRY_COMMIT_MS, task);
  }

  private flushSoon(): void {
    if (this.flushing) return;
    this.flushing = true;
    this.platform.later(() => this.flush());
  }

  /** The commit waits for this, so no step starts and nobody sees the run at rest before its code is recorded. */
  private recordCode(waits: boolean): Promise<void> | undefined {
    const moment = this.codeDue ?? (waits && !this.suspended && this.codeRecorded !== 'waits' ? 'waits' : undefined);
    [this.codeDue, this.codeRecorded] = [undefined, moment];
    return moment && this.phase === 'live' ? this.platform.recordCode?.(moment, [...this.worktrees]) : undefined;
  }

  /** It is done at a flush, by when a question whose answer was stored beforehand is known not to wait. */
  private announceWait(): void {
    if (!this.waitListener || this.questions === 0 || this.phase !== 'live' || this.ending) return;
    const output = firstUnheard(this.open.values(), this.titles);
    if (output) this.settle(this.waitListener, { status: 'done', output });
  }

  private flush(): void {
    this.announceWait();
    const idle = (): boolean => this.busy === 0 && this.questions > 0;
    // A deadline that has passed would wake the run as soon as it was parked.
    if (idle())
      for (const deadline of deadlinesOf(this.open.values()))
        if (deadline.until! <= this.platform.now()) this.fireTimer(deadline);
    if (this.phase === 'live') this.pauseBudgetsIfStalled();
    if (this.phase === 'live') this.holds.update();
    const waits = idle();
    const recording = this.recordCode(waits);
    if (recording) return void recording.then(() => this.platform.later(() => this.flush()));
    if (this.phase === 'live' && waits !== this.suspended) {
      this.record({ type: 'status', status: waits ? 'suspended' : 'running' });
      this.suspended = waits;
    }
    if (!this.commit(waits)) return this.retrySoon(() => this.flush());
    this.flushing = false;
    if (this.ending ?? (waits && this.platform.parks)) return void this.release();
    // A cancel that is on its way to the interpreter brings another flush, and may abort these before they start.
    if (this.open.get(CANCEL_KEY)?.settling) return;
    const { launches } = this;
    this.launches = [];
    if (this.phase === 'live') for (const operation of launches) this.launch(operation);
  }

  /** Returns false where the events are still to be written. */
  private commit(park = false): boolean {
    if (this.phase === 'over') return true;
    const update = (): RunStatusUpdate => {
      const deadlines = park ? deadlinesOf(this.open.values()).map(({ until }) => until!) : [];
      return {
        status: this.ending?.status ?? (park ? 'suspended' : 'running'),
        release: park || this.ending !== undefined,
        deadline: deadlines.length > 0 ? Math.min(...deadlines) : undefined,
        signalsRead: this.signals.size,
      };
    };
    const commit = this.platform.recorder.commit(update);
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
    this.platform.released();
  }
}
