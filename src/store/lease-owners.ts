import { randomUUID } from 'node:crypto';
import { existsSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { LATEST_REVISION } from '../engine/revision.ts';
import { bootId, identify, isEarlierBoot, livenessOf, type ProcessIdentity } from '../system/process-identity.ts';
import type { Database } from './database.ts';

const HEARTBEAT_MS = 2000;
const STALE_MS = 30_000;
const PID_SPACE = '/proc/self/ns/pid';

interface OwnerProcess {
  machine: string;
  boot: string;
  /** Containers share a boot but not their process ids. */
  space: string;
  identity: ProcessIdentity;
  /** Of its interpreter. It can take no run of a later one. */
  revision: number;
}

/** This process as an owner of leases, and the liveness check of the other owners. */
export class LeaseOwners {
  readonly id = randomUUID();
  private readonly database: Database;
  private readonly watched = new Map<string, { beat: number; checkedAt: number; staleMs: number }>();
  private known: OwnerProcess | undefined;
  private registered = false;
  private heartbeatAt = 0;

  constructor(database: Database) {
    this.database = database;
  }

  get self(): OwnerProcess {
    return (this.known ??= {
      machine: hostname(),
      boot: bootId(),
      space: existsSync(PID_SPACE) ? readlinkSync(PID_SPACE) : '',
      identity: identify(process.pid),
      revision: LATEST_REVISION,
    });
  }

  /** A transaction in which this process may take a lease. */
  async asOwner<Result>(work: () => Result): Promise<Result> {
    const result = await this.database.writeWithRetry(() => {
      if (!this.registered) this.register();
      return work();
    });
    this.registered = true;
    return result;
  }

  /** Call it often while holding a lease. */
  heartbeat(): void {
    if (performance.now() - this.heartbeatAt < HEARTBEAT_MS) return;
    this.database.write(() => this.database.run('UPDATE baton_hosts SET beat = beat + 1 WHERE id = ?', this.id));
    this.heartbeatAt = performance.now();
  }

  /**
   * Whether an owner's leases may be taken. Unless its process is known to be dead, its heartbeat must be observed
   * not to change for a while: an expiry time would have passed for every live owner when a laptop wakes.
   */
  isGone(owner: string): boolean {
    if (owner === this.id) return false;
    const [row] = this.database.all<{ process: string; beat: number }>('SELECT * FROM baton_hosts WHERE id = ?', owner);
    if (!row || this.hasExited(row.process)) return true;
    const now = performance.now();
    const last = this.watched.get(owner);
    let staleMs = last?.beat === row.beat ? last.staleMs + Math.min(now - last.checkedAt, HEARTBEAT_MS) : 0;
    // No owner can write a heartbeat while some other program holds the lock.
    if (staleMs > 2 * HEARTBEAT_MS && this.database.isLocked()) staleMs = 0;
    this.watched.set(owner, { beat: row.beat, checkedAt: now, staleMs });
    return staleMs >= STALE_MS;
  }

  /** Gives up every lease. */
  leave(): void {
    if (this.registered) this.database.write(() => this.database.run('DELETE FROM baton_hosts WHERE id = ?', this.id));
  }

  private hasExited(stored: string): boolean {
    const other = JSON.parse(stored) as OwnerProcess;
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
