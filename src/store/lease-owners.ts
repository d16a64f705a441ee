import { randomUUID } from 'node:crypto';
import { existsSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { bootId, identify, isEarlierBoot, livenessOf, type ProcessIdentity } from '../system/process-identity.ts';
import type { Database } from './database.ts';

const BEAT_MS = 2000;
const STILL_MS = 30_000;
const PID_SPACE = '/proc/self/ns/pid';

interface HostProcess {
  machine: string;
  boot: string;
  /** Containers share a boot but not their process ids. */
  space: string;
  identity: ProcessIdentity;
}

/** This process as an owner of leases, and its judgement of the other owners. */
export class LeaseOwners {
  readonly id = randomUUID();
  private readonly database: Database;
  private readonly watched = new Map<string, { beat: number; lookedAt: number; stillMs: number }>();
  private known: HostProcess | undefined;
  private registered = false;
  private beatAt = 0;

  constructor(database: Database) {
    this.database = database;
  }

  get self(): HostProcess {
    return (this.known ??= {
      machine: hostname(),
      boot: bootId(),
      space: existsSync(PID_SPACE) ? readlinkSync(PID_SPACE) : '',
      identity: identify(process.pid),
    });
  }

  /** A transaction in which this host may take a lease. */
  async asOwner<Result>(work: () => Result): Promise<Result> {
    const result = await this.database.writePatiently(() => {
      if (!this.registered) this.register();
      return work();
    });
    this.registered = true;
    return result;
  }

  /** Call it often while holding a lease. */
  beat(): void {
    if (performance.now() - this.beatAt < BEAT_MS) return;
    this.database.write(() => this.database.run('UPDATE baton_hosts SET beat = beat + 1 WHERE id = ?', this.id));
    this.beatAt = performance.now();
  }

  /**
   * Whether an owner's leases may be taken. Where its process cannot be seen to be gone, its heartbeat must be watched
   * to stand still: a time of expiry would have passed for every live owner when a laptop wakes.
   */
  isGone(owner: string): boolean {
    if (owner === this.id) return false;
    const [row] = this.database.all<{ process: string; beat: number }>('SELECT * FROM baton_hosts WHERE id = ?', owner);
    if (!row || this.hasExited(row.process)) return true;
    const now = performance.now();
    const last = this.watched.get(owner);
    let stillMs = last?.beat === row.beat ? last.stillMs + Math.min(now - last.lookedAt, BEAT_MS) : 0;
    // No owner can beat while some other program holds the lock.
    if (stillMs > 2 * BEAT_MS && this.database.isLocked()) stillMs = 0;
    this.watched.set(owner, { beat: row.beat, lookedAt: now, stillMs });
    return stillMs >= STILL_MS;
  }

  /** Gives up every lease. */
  leave(): void {
    if (this.registered) this.database.write(() => this.database.run('DELETE FROM baton_hosts WHERE id = ?', this.id));
  }

  private hasExited(stored: string): boolean {
    const other = JSON.parse(stored) as HostProcess;
    if (other.machine !== this.self.machine) return false;
    return isEarlierBoot(other.boot) || (other.space === this.self.space && livenessOf(other.identity) === 'dead');
  }

  private register(): void {
    for (const { id, process: stored } of this.database.all<{ id: string; process: string }>(
      'SELECT * FROM baton_hosts',
    ))
      if (this.hasExited(stored)) this.database.run('DELETE FROM baton_hosts WHERE id = ?', id);
    this.database.run('INSERT OR IGNORE INTO baton_hosts VALUES (?, ?, 0)', this.id, JSON.stringify(this.self));
  }
}
