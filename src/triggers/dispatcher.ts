import { randomUUID } from 'node:crypto';
import { messageOf } from '../model/errors.ts';
import type { Trigger } from '../model/workflow/triggers.ts';
import { isBusy } from '../store/database.ts';
import type { LeaderLease } from '../store/leader-lease.ts';
import type { Armed, Source, TriggerHost } from './source.ts';

const TICK_MS = 500;
const [CONSENTS, SAVED] = ['triggers/consents', 'triggers/saved/'];

const kinds: { [Kind in Trigger['kind']]: (host: TriggerHost) => Promise<Source<Kind>> } = {
  file: async (host) => new (await import('./file/file-source.ts')).FileSource(host),
  schedule: async (host) => new (await import('./schedule/schedule-source.ts')).ScheduleSource(host),
  webhook: async (host) => new (await import('./webhook/webhook-source.ts')).WebhookSource(host),
};

export interface DispatcherParts {
  host: TriggerHost;
  leaderLease: LeaderLease;
  /** The triggers that may fire now, and whether there are others that wait to be enabled. */
  list(): Promise<{ armed: Armed[]; dormant: boolean }>;
  /** Some process has changed what is enabled or paused. */
  consentsChanged(): void;
}

/** Keeps a workspace's triggers armed in exactly one of the processes that have it open. */
export class Dispatcher {
  private readonly parts: DispatcherParts;
  private readonly sources = new Map<Trigger['kind'], Source>();
  private armed: Armed[] = [];
  private givenToSources: Armed[] | undefined;
  private stale = true;
  private consents: string | undefined;
  private lastTask = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  private lastWarning: string | undefined;
  private closed = false;

  constructor(parts: DispatcherParts) {
    this.parts = parts;
  }

  /** Whether this is the process that fires. */
  get leads(): boolean {
    return this.givenToSources !== undefined;
  }

  /** Workflows or consents may have changed. Resolves once the triggers are armed accordingly. */
  refresh(): Promise<void> {
    this.stale = true;
    return this.enqueueUpdate();
  }

  /** Only the window in which a file is saved knows of it, so it stores the event for the process that fires. */
  async saved(file: string): Promise<void> {
    const at = Date.now();
    if (this.leads) this.sources.get('file')?.saved?.(file, at);
    else if (this.armed.some(({ trigger }) => trigger.kind === 'file'))
      await this.parts.host.store.set(`${SAVED}${file}`, at);
  }

  /** Nobody watches consents and pauses, so other processes learn of a change through the database, if it matters. */
  async announce(matters = false): Promise<void> {
    await this.refresh();
    if (matters || this.armed.length > 0) await this.parts.host.store.set(CONSENTS, randomUUID());
    this.parts.consentsChanged();
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.enqueueUpdate();
  }

  private enqueueUpdate(): Promise<void> {
    return (this.lastTask = this.lastTask.then(() => this.tick()).catch((error: unknown) => this.tryAgain(error)));
  }

  private tryAgain(error: unknown): void {
    this.stale = true;
    const message = `Triggers are held up. ${messageOf(error)}`;
    if (!isBusy(error) && message !== this.lastWarning) this.parts.host.warn((this.lastWarning = message));
  }

  private async tick(): Promise<void> {
    const { host, leaderLease } = this.parts;
    clearTimeout(this.timer);
    if (this.closed) return this.resign();
    this.timer = setTimeout(() => void this.enqueueUpdate(), TICK_MS).unref();
    const consents = host.store.get<string>(CONSENTS);
    if (consents !== this.consents) this.parts.consentsChanged();
    if (this.stale || consents !== this.consents) {
      [this.stale, this.consents] = [false, consents];
      const { armed, dormant } = await this.parts.list();
      this.armed = armed;
      if (armed.length === 0 && !dormant) clearTimeout(this.timer);
    }
    // A source must be able to tell a trigger that is gone from a process that closes.
    if (this.armed.length === 0 && this.leads) await this.arm(this.armed);
    if (this.armed.length === 0 || !(await leaderLease.hold())) return this.resign();
    if (this.givenToSources !== this.armed) await this.arm(this.armed);
    for (const [file, at] of host.store.under<number>(SAVED)) {
      await host.store.set(`${SAVED}${file}`, undefined);
      this.sources.get('file')?.saved?.(file, at);
    }
  }

  private async arm(armed: Armed[]): Promise<void> {
    this.givenToSources = armed;
    for (const kind of Object.keys(kinds) as Trigger['kind'][]) {
      const ofKind = armed.filter(({ trigger, onCluster }) => trigger.kind === kind && !onCluster);
      try {
        if (ofKind.length > 0 && !this.sources.has(kind)) this.sources.set(kind, await kinds[kind](this.parts.host));
        await this.sources.get(kind)?.arm(ofKind);
      } catch (error) {
        this.tryAgain(error);
      }
    }
  }

  private async resign(): Promise<void> {
    if (!this.leads) return;
    this.givenToSources = undefined;
    const sources = [...this.sources.values()];
    this.sources.clear();
    await Promise.allSettled(sources.map(async (source) => source.close()));
    await this.parts.leaderLease.release();
  }
}
