import { randomUUID } from 'node:crypto';
import type { EffectHost } from '../effects/context.ts';
import { credentialsInEnvironment } from '../effects/masker.ts';
import type { RunStart } from '../engine/interpret.ts';
import { BatonError, messageOf } from '../model/errors.ts';
import type { JsonObject } from '../model/json.ts';
import type { RunEvent } from '../model/run/events.ts';
import type { Key } from '../model/run/keys.ts';
import { shortId, type Cluster, type RunAbout } from '../model/run/summary.ts';
import { JournaledRuntime } from '../runtime/journaled-runtime.ts';
import type { Signal } from '../runtime/platform.ts';
import type { Past } from '../runtime/recording.ts';
import { isBusy, type Database } from '../store/database.ts';
import { summaryOf, type History, type RunRow, type StoredBatch, type StoredStart } from '../store/history.ts';
import { Journal, type Lease, type NewRun } from '../store/journal.ts';
import type { Keyring } from '../store/keyring.ts';
import type { LeaseOwners } from '../store/lease-owners.ts';
import { RunSecrets } from '../store/run-secrets.ts';
import { RunWriter } from '../store/run-writer.ts';
import { StartEnvironments } from '../store/start-environment.ts';
import { openRun, runStart, sealSignals, type SealedValues } from '../store/stored-run.ts';
import { unsealSignal, Vault } from '../store/vault.ts';
import { pathsOf, rememberPath } from './earlier-paths.ts';
import { localPlatform, type Ownership } from './platform.ts';

const [BUSY_TICK_MS, IDLE_TICK_MS, SWEEP_MS] = [100, 500, 1000];

/** Drives a run while this process owns it: the runtime, or the mirror of a run on Temporal. */
export type Driver = Pick<JournaledRuntime, 'begin' | 'checkSignals' | 'stop'>;

export interface SupervisorParts {
  database: Database;
  history: History;
  owners: LeaseOwners;
  keyring: Keyring;
  host: EffectHost;
  /** The folder that has the files of runs on Temporal. */
  clusterStore: string;
  /** Some run has changed. For a commit of this process, it says which and how. */
  changed(commit?: { runId: string; workflowId: string; events: RunEvent[]; batch?: StoredBatch }): void;
  warn(message: string): void;
  /** The driver of a run that a cluster runs, whose journal here is a copy. */
  mirror(writer: RunWriter, ownership: Ownership, about: RunAbout & { runId: string; source: string }): Driver;
  /** Throws for a run of a cluster that this process is not set to. */
  requireCluster(cluster: Cluster): void;
  /** Resolves once a process of the run's own has taken the lease of this epoch. Absent in such a process. */
  handOver?: (runId: string, epoch: number) => Promise<void>;
}

export type RunSpec = SealedValues &
  Pick<RunStart, 'workflow'> &
  Pick<NewRun, 'source' | 'about' | 'queue' | 'admit'> &
  Omit<StoredStart, 'inputs' | 'sealed'>;

/** Decides which runs this process drives. There is no daemon: every window and CLI has one of these. */
export class Supervisor {
  /** Whether to adopt the stranded runs that this user started in this workspace. */
  recovers = false;
  private readonly parts: SupervisorParts;
  private readonly journal: Journal;
  readonly environments: StartEnvironments;
  private readonly live = new Map<string, Driver>();
  /** Runs that this process was asked to start or resume, which it may adopt whoever started them. */
  private readonly wanted = new Set<string>();
  /** The pending runs that this process stays to start, with their queues. */
  private readonly awaited = new Map<string, string>();
  private readonly claiming = new Set<string>();
  private readonly warned = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private dataVersion: number | undefined;
  private sweptAt = -Infinity;
  private earlierPaths: string[] | undefined;
  private isPathNoted = false;
  private holds = 0;
  private onRelease: (() => void) | undefined;
  private closed = false;

  constructor(parts: SupervisorParts) {
    this.parts = parts;
    this.journal = new Journal(parts.database, parts.owners);
    this.environments = new StartEnvironments(parts.database, parts.keyring, parts.host.env);
    this.schedule(0);
  }

  /** Undefined where the spec's `admit` refused the run. */
  async start(spec: RunSpec, runId: string = randomUUID(), startedAt = Date.now()): Promise<string | undefined> {
    const { source, about, queue, admit, workflow, inputs, env, presets, ...options } = spec;
    const start = runStart({ id: runId, started_at: startedAt }, workflow, { ...options, inputs, env, presets });
    this.parts.keyring.check();
    if (!this.isPathNoted) this.tryOrWarn(() => rememberPath(this.parts.host.home, this.parts.host.root));
    this.isPathNoted = true;
    const vault = new Vault(this.parts.keyring, start, this.parts.host.env);
    const stored = vault.maskDefinition(workflow);
    // The commands of a run on Temporal have their worker's environment.
    const environments = about?.cluster ? undefined : this.environments;
    const lease = await this.journal.create({
      runId,
      startedAt,
      source,
      origin: this.originOf(runId),
      workflow: stored,
      start: {
        ...vault.sealStart(start, stored === workflow ? undefined : workflow),
        ...options,
        environment: environments?.id,
      },
      keep: () => environments?.keep(),
      about,
      queue,
      admit,
    });
    if (!lease) return undefined;
    if (lease === 'pending') {
      if (queue && about?.queued?.waiter) this.awaited.set(runId, queue);
      this.parts.changed();
      this.startNextInQueue(queue);
    } else {
      this.wanted.add(runId);
      if (about?.background && (await this.handedOver(runId, lease))) return runId;
      this.drive(start, vault, lease, { queue, about, source });
    }
    return runId;
  }

  /** Returns false where the run has left its queue. */
  async withdraw(row: RunRow): Promise<boolean> {
    const withdrawn = await this.journal.withdraw(row);
    this.parts.changed();
    return withdrawn;
  }

  /**
   * Stores signals, and sees that the run gets them. With `mustBeFirst` it returns false where each was sent before, and
   * leaves the run alone: a command that is about to exit with an error must not take it from the one that was first.
   */
  async signal(row: RunRow, signals: { key: Key; output: JsonObject }[], mustBeFirst = false): Promise<boolean> {
    this.requireItsCluster(row);
    const stored = sealSignals(this.parts, row, signals);
    if ((await this.journal.send(row, stored)) === 0 && mustBeFirst) return false;
    this.wanted.add(row.id);
    this.live.get(row.id)?.checkSignals();
    await this.adopt(this.parts.history.row(row.id));
    return true;
  }

  /** Stores a signal for whichever process drives the run. This one does not take the run over if that one is lost. */
  async tell(row: RunRow, signal: Omit<Signal, 'at'>): Promise<void> {
    await this.journal.send(row, sealSignals(this.parts, row, [signal]));
    this.live.get(row.id)?.checkSignals();
  }

  /** The signals that are stored for a run, oldest first, less those that this user's key does not open. */
  signalsOf(row: RunRow): Signal[] {
    return this.journal.signals(row.n).flatMap((signal) => {
      try {
        return unsealSignal(this.parts.keyring, signal);
      } catch {
        return [];
      }
    });
  }

  /** The other side of `handOver`. Resolves when the run has ended, waits for a person, or is another process's. */
  async takeOver(runId: string, epoch: number, taken: () => void): Promise<void> {
    const { history } = this.parts;
    this.wanted.add(runId);
    await this.adopt({ ...history.row(runId), epoch }, true);
    this.live.get(runId)?.checkSignals();
    taken();
    while (this.live.has(runId)) {
      await new Promise<void>((resolve) => (this.onRelease = resolve));
      // Whoever answered just before the run was parked saw it owned, and has left it to this process.
      const row = history.find(runId);
      if (row && !this.closed) await this.adopt(row);
    }
  }

  /** Adopts this user's mirror of a cluster's run, even if it is parked, unless a process owns it. */
  async mirror(row: RunRow): Promise<void> {
    if (!this.isOwn(row)) return;
    this.wanted.add(row.id);
    await this.adopt(row, row.owner === null);
  }

  /** The variables for a run's commands. Undefined where those that it started with were sealed with another key. */
  environmentOf(row: RunRow): NodeJS.ProcessEnv | undefined {
    return this.environments.of(this.parts.history.start(row).environment);
  }

  drives(runId: string): boolean {
    return this.live.has(runId);
  }

  /** This process drives the run, or would take it up unasked. */
  looksAfter(row: RunRow): boolean {
    return !this.closed && (this.live.has(row.id) || (this.recovers && this.isOwn(row)));
  }

  /** It is unfinished and not parked, and no process drives it. */
  isStranded(row: RunRow): boolean {
    return (
      row.ended_at === null &&
      (row.owner === null ? (row.wake_at ?? Infinity) <= Date.now() : this.parts.owners.isGone(row.owner))
    );
  }

  /** Keeps the process alive, and polling often for other processes' changes, until the returned function is called. */
  hold(): () => void {
    if (this.holds++ === 0) this.timer?.ref();
    return () => void (--this.holds === 0 && this.timer?.unref());
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    await Promise.all([...this.live.values()].map((run) => run.stop()));
    this.tryOrWarn(() => this.parts.owners.leave());
  }

  private requireItsCluster(row: RunRow): void {
    const { cluster } = summaryOf(row);
    if (cluster) this.parts.requireCluster(cluster);
  }

  /** Signed, so that only this user, in this workspace, adopts the run unasked. */
  private originOf(runId: string, root = this.parts.host.root): string {
    return this.parts.keyring.sign(`${root}\n${runId}`);
  }

  /** The workspace may have been moved since the run started. */
  private isOwn({ id, origin }: RunRow): boolean {
    if (origin === this.originOf(id)) return true;
    this.earlierPaths ??= pathsOf(this.parts.host.home, this.parts.host.root);
    return this.earlierPaths.some((root) => origin === this.originOf(id, root));
  }

  /** Starts the next run of a queue, unless the queue is held or another process stays to start that run. */
  private startNextInQueue(queue: string | null | undefined): void {
    if (!queue || this.closed || !(this.recovers || [...this.awaited.values()].includes(queue))) return;
    const row = this.parts.history.nextInQueue(queue);
    if (!row || !this.isOwn(row)) return;
    const waiter = summaryOf(row).queued?.waiter;
    if (waiter && !this.parts.owners.isGone(waiter) && !this.awaited.has(row.id)) return;
    if (this.awaited.has(row.id)) this.wanted.add(row.id);
    this.adoptLater(row, true);
  }

  /** False where this process is to drive the run after all. */
  private async handedOver(runId: string, lease: Lease): Promise<boolean> {
    if (!this.parts.handOver) return false;
    try {
      await this.parts.handOver(runId, lease.epoch);
      this.parts.changed();
      return true;
    } catch (error) {
      if (this.closed) return true;
      this.parts.warn(`Run ${shortId(runId)} goes on here, since its own process did not start. ${messageOf(error)}`);
      await this.journal.leaveBackground(lease);
      return false;
    }
  }

  private adoptLater(row: RunRow, isDue?: boolean): void {
    this.adopt(row, isDue).catch((error: unknown) => this.warnOnce(`Run ${row.id} cannot go on. ${messageOf(error)}`));
  }

  private async adopt(row: RunRow, isDue = false): Promise<void> {
    if (this.live.has(row.id) || this.claiming.has(row.id) || !(isDue || this.isStranded(row))) return;
    const { history, keyring } = this.parts;
    this.requireItsCluster(row);
    let { start, recording, vault } = openRun(this.parts, row);
    keyring.check();
    const env = this.environmentOf(row);
    if (!env && !this.wanted.has(row.id))
      throw new BatonError(
        'wrong-key',
        'Its variables were encrypted with another key, so only a person can resume it.',
      );
    this.claiming.add(row.id);
    const lease = await this.journal.claim(row).finally(() => this.claiming.delete(row.id));
    if (!lease) return;
    const about = JSON.parse(row.about) as RunAbout;
    // A cluster's run goes on whatever becomes of its mirror.
    if (about.background && !about.cluster && (await this.handedOver(row.id, lease))) return;
    // An owner that was only thought gone may have written up to the moment of the claim.
    if (history.batches(row, recording.seq, 1).length > 0) ({ start, recording, vault } = openRun(this.parts, row));
    const rebooted = row.boot !== this.parts.owners.self.boot;
    const past = isDue && recording.seq === 0 ? undefined : { recording, rebooted };
    this.drive(start, vault, lease, { queue: row.lane ?? undefined, source: row.source, about, env }, past);
  }

  private drive(
    start: RunStart,
    vault: Vault,
    lease: Lease,
    row: Pick<RunSpec, 'queue' | 'about' | 'source'> & { env?: NodeJS.ProcessEnv },
    past?: Past,
  ): void {
    if (this.closed) return;
    const { parts } = this;
    const { runId, workflow } = start;
    let ended = false;
    this.awaited.delete(runId);
    const host = row.env && row.env !== parts.host.env ? { ...parts.host, env: row.env } : parts.host;
    if (host !== parts.host) vault.masker.add(credentialsInEnvironment(host.env));
    const dataDir = row.about?.cluster ? parts.clusterStore : parts.host.dataDir;
    const secrets = new RunSecrets(parts, { vault, start, lease, dataDir });
    this.tryOrWarn(() => secrets.revealFiles());
    if (!row.about?.cluster) this.tryOrWarn(() => secrets.keepEnvironment(parts.host.env));
    const writer = new RunWriter(this.journal, secrets, past?.recording.seq ?? 0, {
      warn: (message) => parts.warn(message),
      committed(events, batch) {
        ended = events.at(-1)?.type === 'ended';
        parts.changed({ runId, workflowId: workflow.id, events, batch });
      },
    });
    const ownership: Ownership = {
      readSignals: () =>
        this.tryOrWarn(() => this.journal.signals(lease.n).map((signal) => unsealSignal(this.parts.keyring, signal))) ??
        [],
      released: () => {
        this.live.delete(runId);
        if (ended) this.wanted.delete(runId);
        else this.sweptAt = -Infinity;
        this.tryOrWarn(() => this.startNextInQueue(row.queue));
        this.onRelease?.();
      },
    };
    const run = row.about?.cluster
      ? parts.mirror(writer, ownership, { ...row.about, runId, source: row.source })
      : new JournaledRuntime(localPlatform({ host, runId, masker: vault.masker }, writer, ownership));
    this.live.set(runId, run);
    run.begin(start, past);
  }

  private schedule(ms: number): void {
    this.timer = setTimeout(() => {
      this.tryOrWarn(() => this.tick());
      if (!this.closed) this.schedule(this.holds + this.live.size > 0 ? BUSY_TICK_MS : IDLE_TICK_MS);
    }, ms);
    if (this.holds === 0) this.timer.unref();
  }

  private tick(): void {
    const { database } = this.parts;
    this.tryOrWarn(() => database.watch());
    const version = database.value<number>('PRAGMA data_version');
    const isNews = version !== this.dataVersion;
    if (isNews) {
      this.dataVersion = version;
      for (const run of this.live.values()) run.checkSignals();
      this.parts.changed();
    }
    for (const [runId, queue] of this.awaited)
      if (database.value('SELECT status FROM baton_runs WHERE id = ?', runId) !== 'pending') this.awaited.delete(runId);
      else if (isNews || performance.now() - this.sweptAt >= SWEEP_MS) this.startNextInQueue(queue);
    if (this.live.size + this.awaited.size > 0) this.tryOrWarn(() => this.parts.owners.heartbeat());
    if (
      performance.now() - this.sweptAt < SWEEP_MS ||
      !(this.recovers || this.awaited.size > 0 || this.wanted.size > this.live.size)
    )
      return;
    this.sweptAt = performance.now();
    if (database.isGone()) return;
    const sql =
      "SELECT * FROM baton_runs WHERE status IN ('running', 'suspended') AND (owner IS NOT NULL OR wake_at <= ?)";
    for (const row of database.all<RunRow>(sql, Date.now()))
      if (!this.live.has(row.id) && (this.wanted.has(row.id) || (this.recovers && this.isOwn(row))))
        this.adoptLater(row);
    const queues = database.all<{ queue: string }>(
      "SELECT DISTINCT lane AS queue FROM baton_runs WHERE status = 'pending'",
    );
    for (const { queue } of queues) this.startNextInQueue(queue);
  }

  private tryOrWarn<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      if (!isBusy(error)) this.warnOnce(messageOf(error));
      return undefined;
    }
  }

  private warnOnce(message: string): void {
    if (!this.warned.has(message) && !this.closed) this.parts.warn(message);
    this.warned.add(message);
  }
}
