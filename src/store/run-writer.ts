import { messageOf } from '../model/errors.ts';
import type { RunEvent } from '../model/run/events.ts';
import type { OpenQuestion } from '../model/run/fold-run.ts';
import { REMASKED_KEY, type Key } from '../model/run/keys.ts';
import type { Commit, Recorder, RunStatusUpdate } from '../runtime/platform.ts';
import { isBusy } from './database.ts';
import type { StoredBatch, StoredEvent } from './history.ts';
import type { Journal, Lease } from './journal.ts';
import type { RunSecrets } from './run-secrets.ts';
import type { Vault } from './vault.ts';

interface WriterListener {
  /** With no `batch`, only the run's row has changed. */
  committed(events: StoredEvent[], batch?: StoredBatch): void;
  warn(message: string): void;
}

/**
 * Gathers a run's events, and commits those that fall together as one batch. It masks them only then, since the event
 * that names a secret follows the outcome that holds it.
 */
export class RunWriter implements Recorder {
  private readonly questions = new Map<Key, OpenQuestion>();
  private readonly journal: Journal;
  private readonly lease: Lease;
  private readonly vault: Vault;
  private readonly secrets: RunSecrets;
  private readonly listener: WriterListener;
  private added: RunEvent[] = [];
  private events: StoredEvent[] = [];
  /** The last batch that is stored. */
  seq: number;
  private error: string | undefined;
  private rowIsStale = false;
  private failing = false;
  /** The next commit brings the run to rest in this way. */
  private resting: 'suspended' | 'ended' | undefined;

  constructor(journal: Journal, secrets: RunSecrets, seq: number, listener: WriterListener) {
    [this.journal, this.secrets, this.seq, this.listener] = [journal, secrets, seq, listener];
    [this.lease, this.vault] = [secrets.lease, secrets.vault];
  }

  add(event: RunEvent): void {
    if (event.type === 'secrets') this.vault.learn(event.values);
    if (event.type === 'settled' && 'output' in event.outcome) this.vault.masker.discover(event.outcome.output);
    this.added.push(event);
    if (event.type === 'began' && event.question)
      this.questions.set(event.key, { ...event.question, key: event.key, askedAt: Date.now() });
    const asks =
      event.type === 'began'
        ? event.question !== undefined
        : event.type === 'settled' && this.questions.delete(event.key);
    this.rowIsStale ||= asks || event.type === 'spent' || event.type === 'status' || event.type === 'ended';
    if (event.type === 'ended') [this.error, this.resting] = [event.error, 'ended'];
    if (event.type === 'status' && event.status === 'suspended') this.resting = 'suspended';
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
      questions: this.maskedQuestions(),
    });
    this.listener.committed([{ type: 'status', status: 'suspended' }]);
  }

  commit(update: () => RunStatusUpdate, at = Date.now()): Commit {
    if (this.added.length + this.events.length === 0 && !this.rowIsStale) return 'done';
    let batch: StoredBatch | undefined;
    try {
      this.sealAdded();
      if (this.events.some(({ type }) => type === 'secrets')) this.secrets.remaskStart();
      if (this.resting) this.comeToRest();
      const error = this.error && this.vault.masker.text(this.error);
      const row = this.rowIsStale ? { ...update(), error, questions: this.maskedQuestions() } : undefined;
      batch = this.journal.append(this.lease, this.seq + 1, at, this.events, row);
      if (!batch) return 'lease-lost';
      // Until this commit, an answer could have made the run go on.
      if (row?.release && row.status === 'suspended') this.concealFiles();
    } catch (error) {
      if (!isBusy(error) && !this.failing)
        this.listener.warn(`${messageOf(error)} The run waits until it can be saved.`);
      this.failing ||= !isBusy(error);
      return 'later';
    }
    this.seq++;
    [this.events, this.rowIsStale, this.failing] = [[], false, false];
    this.listener.committed(batch.events, batch);
    return 'done';
  }

  private maskedQuestions(): OpenQuestion[] {
    return [...this.questions.values()].map((question) => this.vault.maskQuestion(question));
  }

  private sealAdded(): void {
    const { vault } = this;
    this.events = this.events.concat(this.added.map((event) => vault.seal(event)));
    this.added = [];
    const values = vault.masker.takeFound();
    vault.learn(values);
    if (values.length > 0) this.events.unshift(vault.seal({ type: 'secrets', key: '#found', values }));
  }

  private comeToRest(): void {
    if (this.secrets.remaskJournal()) this.events.unshift({ type: 'secrets', key: REMASKED_KEY, values: [] });
    if (this.resting === 'ended') this.concealFiles();
    this.resting = undefined;
  }

  private concealFiles(): void {
    try {
      this.secrets.concealFiles();
    } catch (error) {
      this.listener.warn(`A run's files could not be masked, and may hold secrets. ${messageOf(error)}`);
    }
  }
}
