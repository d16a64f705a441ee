import { messageOf } from '../model/errors.ts';
import type { RunEvent } from '../model/run/events.ts';
import type { OpenQuestion } from '../model/run/fold-run.ts';
import type { Key } from '../model/run/keys.ts';
import type { Commit, Recorder, RunStatusUpdate } from '../runtime/platform.ts';
import { isBusy } from './database.ts';
import type { StoredBatch } from './history.ts';
import type { Journal, Lease } from './journal.ts';
import type { StoredEvent, Vault } from './vault.ts';

interface WriterListener {
  /** With no `batch`, only the run's row has changed. */
  committed(events: StoredEvent[], batch?: StoredBatch): void;
  warn(message: string): void;
}

/** Gathers a run's events, masks them, and commits those that fall together as one batch. */
export class RunWriter implements Recorder {
  /** As they are stored, with secrets masked. */
  private readonly questions = new Map<Key, OpenQuestion>();
  private readonly journal: Journal;
  private readonly lease: Lease;
  private readonly vault: Vault;
  private readonly listener: WriterListener;
  private events: StoredEvent[] = [];
  /** The last batch that is stored. */
  seq: number;
  private error: string | undefined;
  private rowIsStale = false;
  private failing = false;

  constructor(journal: Journal, lease: Lease, vault: Vault, seq: number, listener: WriterListener) {
    [this.journal, this.lease, this.vault, this.seq, this.listener] = [journal, lease, vault, seq, listener];
  }

  add(event: RunEvent): void {
    if (event.type === 'secrets') this.vault.masker.add(event.values);
    const stored = this.vault.seal(event);
    this.events.push(stored);
    if (stored.type === 'began' && stored.question)
      this.questions.set(stored.key, { ...stored.question, key: stored.key, askedAt: Date.now() });
    const asks =
      stored.type === 'began'
        ? stored.question !== undefined
        : stored.type === 'settled' && this.questions.delete(stored.key);
    this.rowIsStale ||= asks || stored.type === 'spent' || stored.type === 'status' || stored.type === 'ended';
    if (stored.type === 'ended') this.error = stored.error;
  }

  restoreQuestion(question: OpenQuestion): void {
    this.questions.set(question.key, question);
  }

  touch(): void {
    this.rowIsStale = true;
  }

  /** Releases the lease of a suspended run, and adds no batch. */
  park(signalsRead: number): void {
    this.journal.updateStatus(this.lease, {
      status: 'suspended',
      release: true,
      signalsRead,
      questions: [...this.questions.values()],
    });
    this.listener.committed([{ type: 'status', status: 'suspended' }]);
  }

  commit(update: () => RunStatusUpdate, at = Date.now()): Commit {
    if (this.events.length === 0 && !this.rowIsStale) return 'done';
    const { events } = this;
    let batch: StoredBatch | undefined;
    try {
      const row = this.rowIsStale
        ? { ...update(), error: this.error, questions: [...this.questions.values()] }
        : undefined;
      batch = this.journal.append(this.lease, this.seq + 1, at, events, row);
      if (!batch) return 'lease-lost';
    } catch (error) {
      if (!isBusy(error) && !this.failing)
        this.listener.warn(`${messageOf(error)} The run waits until it can be saved.`);
      this.failing ||= !isBusy(error);
      return 'later';
    }
    this.seq++;
    [this.events, this.rowIsStale, this.failing] = [[], false, false];
    this.listener.committed(events, batch);
    return 'done';
  }
}
