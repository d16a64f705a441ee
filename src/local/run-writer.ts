import { messageOf } from '../model/errors.ts';
import type { RunEvent } from '../model/events.ts';
import type { OpenQuestion } from '../model/fold-run.ts';
import type { Key } from '../model/keys.ts';
import { isBusy } from './database.ts';
import type { Journal, Lease, Standing } from './journal.ts';
import type { StoredEvent, Vault } from './vault.ts';

/** How a commit went. After `later`, nothing is lost: the events wait for the next one. */
type Commit = 'done' | 'later' | 'lease-lost';

/** Gathers a run's events, masks them, and commits those that fall together as one batch. */
export class RunWriter {
  /** As they are stored, with secrets masked. */
  readonly questions = new Map<Key, OpenQuestion>();
  private readonly journal: Journal;
  private readonly lease: Lease;
  private readonly vault: Vault;
  private readonly warn: (message: string) => void;
  private events: StoredEvent[] = [];
  private seq: number;
  private rowIsStale = false;
  private failing = false;

  constructor(journal: Journal, lease: Lease, vault: Vault, seq: number, warn: (message: string) => void) {
    [this.journal, this.lease, this.vault, this.seq, this.warn] = [journal, lease, vault, seq, warn];
  }

  add(event: RunEvent): StoredEvent {
    const stored = this.vault.seal(event);
    this.events.push(stored);
    if (stored.type === 'began' && stored.question)
      this.questions.set(stored.key, { ...stored.question, key: stored.key, askedAt: Date.now() });
    const asks =
      stored.type === 'began'
        ? stored.question !== undefined
        : stored.type === 'settled' && this.questions.delete(stored.key);
    this.rowIsStale ||= asks || stored.type === 'spent' || stored.type === 'status' || stored.type === 'ended';
    return stored;
  }

  /** Makes the next commit write the run's row too. */
  touch(): void {
    this.rowIsStale = true;
  }

  commit(standing: () => Omit<Standing, 'questions'>, committed: (events: StoredEvent[]) => void): Commit {
    if (this.events.length === 0 && !this.rowIsStale) return 'done';
    const { events } = this;
    try {
      const row = this.rowIsStale ? { ...standing(), questions: [...this.questions.values()] } : undefined;
      if (!this.journal.append(this.lease, this.seq + 1, Date.now(), events, row)) return 'lease-lost';
    } catch (error) {
      if (!isBusy(error) && !this.failing) this.warn(`${messageOf(error)} The run waits until it can be saved.`);
      this.failing ||= !isBusy(error);
      return 'later';
    }
    this.seq++;
    [this.events, this.rowIsStale, this.failing] = [[], false, false];
    committed(events);
    return 'done';
  }
}
