import { messageOf } from '../../model/errors.ts';
import type { RunQuery } from '../../model/run/summary.ts';
import type { Database } from '../../store/database.ts';
import type { History, RunRow } from '../../store/history.ts';
import { hasBacklogOf } from '../../store/ledger-schema.ts';
import type { Ledger } from '../../store/ledger.ts';

/** A shorter backlog is left to the next search, which it delays by less than a person notices. */
const LONG_BACKLOG = 200;
const LOOK_EVERY_MS = 30_000;

/** Loads the ledger on first need, and keeps its backlog short, away from the runs' own commits. */
export class Bookkeeper {
  private readonly parts: { database: Database; history: History; warn(message: string): void };
  private timer: NodeJS.Timeout | undefined;
  private working: Promise<void> | undefined;
  private closed = false;

  constructor(parts: Bookkeeper['parts']) {
    this.parts = parts;
  }

  async ledger(): Promise<Ledger> {
    return new (await import('../../store/ledger.ts')).Ledger(this.parts.database, this.parts.history);
  }

  async search(query: RunQuery): Promise<RunRow[]> {
    const { searchRuns } = await import('../../store/search-runs.ts');
    return searchRuns({ ...this.parts, ledger: await this.ledger() }, query);
  }

  /** Call it whenever a run starts. The first call looks at once, since the process may not last. */
  keepUp(): void {
    if (this.timer || this.closed) return;
    if (!this.working) this.look();
    this.timer = setTimeout(() => ((this.timer = undefined), this.look()), LOOK_EVERY_MS).unref();
  }

  /** Waits for one page of runs at most. */
  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    await this.working;
  }

  private look(): void {
    const work = async (): Promise<void> => {
      if (hasBacklogOf(this.parts.database, LONG_BACKLOG)) await (await this.ledger()).catchUp(() => this.closed);
    };
    this.working = (this.working ?? Promise.resolve())
      .then(work)
      .catch((error: unknown) => this.parts.warn(`Ended runs were not added to the totals. ${messageOf(error)}`));
  }
}
