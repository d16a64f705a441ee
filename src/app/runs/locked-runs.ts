import { endLeftovers } from '../../effects/background-processes.ts';
import { BatonError, codeOf } from '../../model/errors.ts';
import { hasEnded, type RunEvent } from '../../model/run/events.ts';
import { CANCEL_KEY } from '../../model/run/keys.ts';
import type { Database } from '../../store/database.ts';
import { summaryOf, type History, type RunRow } from '../../store/history.ts';
import { Journal } from '../../store/journal.ts';
import type { Keyring } from '../../store/keyring.ts';
import type { LeaseOwners } from '../../store/lease-owners.ts';
import { unsealRun } from '../../store/stored-run.ts';
import type { ClusterRuns } from '../cluster/runs.ts';
import type { RunStateCache } from './state-cache.ts';

const REASON = 'Cancelled without its key, so its "finally" steps did not run.';

interface LockedParts {
  database: Database;
  owners: LeaseOwners;
  history: History;
  views: RunStateCache;
  keyring: Keyring;
  cluster: ClusterRuns;
  changed(): void;
}

/** Ends the runs whose key this user does not have, and which therefore cannot be replayed. */
export class LockedRuns {
  private readonly parts: LockedParts;
  private readonly journal: Journal;

  constructor(parts: LockedParts) {
    this.parts = parts;
    this.journal = new Journal(parts.database, parts.owners);
  }

  has(row: RunRow): boolean {
    try {
      unsealRun(this.parts, row);
      const answers = this.journal.signals(row.n).map(({ body }) => JSON.parse(body) as unknown);
      for (const answer of answers) if (typeof answer === 'string') this.parts.keyring.unseal(answer);
      return false;
    } catch (error) {
      if (codeOf(error) === 'wrong-key') return true;
      throw error;
    }
  }

  /** A process that drives the run has its key, and is left to cancel it in the ordinary way. */
  async cancel(row: RunRow): Promise<void> {
    const { parts, journal } = this;
    const isDriven = row.owner !== null && !parts.owners.isGone(row.owner);
    const lease = isDriven ? undefined : await this.take(row);
    if (!lease) return void (await journal.send(row, [{ key: CANCEL_KEY, body: '{}' }]));
    await endLeftovers(row.id);
    const { steps, seq } = parts.views.state(row);
    const open = [...steps.values()].filter(({ status }) => !hasEnded(status)).reverse();
    const events: RunEvent[] = [
      ...open.map(({ key }) => ({ type: 'stepEnded', key, status: 'cancelled' }) as const),
      { type: 'ended', key: '', status: 'cancelled', error: REASON },
    ];
    const update = { status: 'cancelled', release: true, signalsRead: Number.MAX_SAFE_INTEGER } as const;
    if (!journal.append(lease, seq + 1, Date.now(), events, { ...update, questions: [], error: REASON }))
      throw new BatonError('run-active', `Another process has taken run ${row.id}. Cancel it again.`);
    parts.changed();
  }

  private async take(row: RunRow): ReturnType<Journal['claim']> {
    const { cluster } = summaryOf(row);
    if (cluster) await this.parts.cluster.terminate(cluster, row.id, REASON);
    return this.journal.claim(row);
  }
}
