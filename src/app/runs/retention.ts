import { setImmediate as nextTurn } from 'node:timers/promises';
import { messageOf } from '../../model/errors.ts';
import type { History, RunRow } from '../../store/history.ts';
import { settingRecords } from '../settings.ts';

const HOUR_MS = 3_600_000;
const RUNS_A_TRANSACTION = 50;

const daysAgo = (days: number): number => Date.now() - days * 24 * HOUR_MS;

export interface RetentionParts {
  history: History;
  /** The setting, where it is set. 0 keeps runs for ever. */
  keepDays: number | undefined;
  /** The reasons to keep an ended run past its age. One is enough. */
  spares: ((row: RunRow) => boolean | Promise<boolean>)[];
  remove(rows: RunRow[]): Promise<void>;
  warn(message: string): void;
}

/** Deletes the runs that ended too long ago: once started, and then on each new day. */
export class Retention {
  private readonly parts: RetentionParts;
  private timer: NodeJS.Timeout | undefined;
  private purgedOn: string | undefined;
  private purging = Promise.resolve();
  private closed = false;

  constructor(parts: RetentionParts) {
    this.parts = parts;
  }

  start(): void {
    if (this.timer || this.closed || this.parts.keepDays === 0) return;
    // A timer stands still while a laptop sleeps, so one that is set for midnight could be days late.
    this.timer = setInterval(() => this.purgeIfDue(), HOUR_MS).unref();
    this.purgeIfDue();
  }

  /** Waits for one transaction at most, so a short-lived process still deletes one batch. */
  close(): Promise<void> {
    this.closed = true;
    clearInterval(this.timer);
    return this.purging;
  }

  private purgeIfDue(): void {
    const today = new Date().toDateString();
    if (this.purgedOn === today) return;
    this.purgedOn = today;
    this.purging = this.purging
      .then(() => this.purge())
      .catch((error: unknown) => this.parts.warn(`Old runs were not deleted. ${messageOf(error)}`));
  }

  /** A CLI on the default must not delete what a window, which has a setting, means to keep. */
  private wasMeantToLast(row: RunRow): boolean {
    const days = this.parts.keepDays === undefined ? this.parts.history.start(row).keepDays : undefined;
    return days !== undefined && (days === 0 || row.ended_at! > daysAgo(days));
  }

  private async isSpared(row: RunRow): Promise<boolean> {
    for (const spares of this.parts.spares) if (await spares(row)) return true;
    return false;
  }

  private async purge(): Promise<void> {
    const { parts } = this;
    const cutoff = daysAgo(parts.keepDays ?? settingRecords.maxRunAge.default);
    let last: RunRow | undefined;
    do {
      await nextTurn();
      const page = parts.history.endedBefore(cutoff, last, RUNS_A_TRANSACTION);
      const doomed: RunRow[] = [];
      for (const row of page.filter((old) => !this.wasMeantToLast(old)))
        if (!(await this.isSpared(row))) doomed.push(row);
      if (doomed.length > 0) await parts.remove(doomed);
      last = page[RUNS_A_TRANSACTION - 1];
    } while (last && !this.closed);
  }
}
