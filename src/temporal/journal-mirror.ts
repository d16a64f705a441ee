import { setTimeout as sleep } from 'node:timers/promises';
import type { RunStart } from '../engine/interpret.ts';
import type { Ownership } from '../local/platform.ts';
import type { Driver } from '../local/supervisor.ts';
import type { Batch, RunEvent, RunStatus } from '../model/run/events.ts';
import type { Key } from '../model/run/keys.ts';
import type { Past } from '../runtime/recording.ts';
import type { RunWriter } from '../store/run-writer.ts';
import { abortable, markOf, queryJournal, withDeadline } from './calls.ts';
import type { Link } from './connection.ts';
import { BATCHES_PER_PAGE, names, WORKFLOW_TYPE, type RunInput } from './contract.ts';
import { isMissing } from './errors.ts';

/** Polling backs off while nothing happens. A run's end is awaited separately, so it is seen at once. */
const [MIN_PAUSE_MS, MAX_PAUSE_MS, RETRY_MS] = [100, 1500, 50];

export interface JournalMirrorParts {
  link(): Promise<Link>;
  /** What to start the run with. Undefined once Temporal has had it, since one that it has forgotten must not run again. */
  input(start: RunStart): Promise<RunInput | undefined>;
  /** Temporal has the run. With a mark, the copy is complete for as long as `markOf` gives that. */
  reached(mark?: string): Promise<void>;
  writer: RunWriter;
  ownership: Ownership;
  /** With no error, the cluster and a worker have answered. */
  heard(error?: unknown): void;
}

function endingFor(error: unknown): Batch[] {
  if (!isMissing(error) && (error as Error).name !== 'WorkflowFailedError') throw error;
  const { message, cause } = error as Error;
  const reason = isMissing(error)
    ? 'Temporal no longer has this run.'
    : `Temporal ended the run: ${cause instanceof Error ? cause.message : message}.`;
  return [{ seq: Infinity, at: Date.now(), events: [{ type: 'ended', key: '', status: 'failed', error: reason }] }];
}

/**
 * Owns the local copy of a run that Temporal runs: it starts the run, passes answers on, and copies the journal. Every
 * view, and the rule that the first answer wins, therefore work as they do for any run.
 */
export class JournalMirror implements Driver {
  private catchUp = (): void => undefined;
  /** Resolves once the copy is up to date, or it is known that it cannot be for now. */
  readonly caughtUp = new Promise<void>((resolve) => (this.catchUp = resolve));
  private readonly parts: JournalMirrorParts;
  private readonly stopping = new AbortController();
  /** Aborts as the run ends, too. */
  private readonly querying = new AbortController();
  private readonly sent = new Set<Key>();
  private status: RunStatus = 'running';
  private running = Promise.resolve();
  private ending: Batch[] | undefined;
  private pauseMs = MIN_PAUSE_MS;
  private pause = new AbortController();

  constructor(parts: JournalMirrorParts) {
    this.parts = parts;
  }

  begin(start: RunStart, past?: Past): void {
    for (const { began, at } of past?.recording.unsettled.values() ?? [])
      if (began.question) this.parts.writer.restoreQuestion({ ...began.question, key: began.key, askedAt: at });
    this.status = past?.recording.status ?? 'running';
    this.running = this.run(start).finally(() => {
      this.halt();
      this.parts.ownership.released();
      this.catchUp();
    });
  }

  checkSignals(): void {
    if (this.parts.ownership.readSignals().length <= this.sent.size) return;
    this.pauseMs = MIN_PAUSE_MS;
    this.pause.abort();
  }

  /** The run goes on without this process. */
  async stop(): Promise<void> {
    this.halt();
    await this.running;
  }

  private halt(): void {
    for (const each of [this.stopping, this.querying, this.pause]) each.abort();
  }

  private async run(start: RunStart): Promise<void> {
    let link: Link | undefined;
    while (!this.stopping.signal.aborted) {
      this.pause = new AbortController();
      try {
        link ??= await this.open(start);
        if (await (this.ending ? this.copy(this.ending) : this.poll(link, start.runId))) return;
      } catch (error) {
        this.failed(error);
      }
      await sleep(this.pauseMs, undefined, { signal: this.pause.signal }).catch(() => undefined);
      this.pauseMs = Math.min(MAX_PAUSE_MS, this.pauseMs * 1.2);
    }
  }

  private failed(error: unknown): void {
    // The wait for the result finds out what became of a run that is missing.
    if (this.querying.signal.aborted || isMissing(error)) return;
    this.parts.heard(error);
    this.pauseMs = MAX_PAUSE_MS;
    this.catchUp();
  }

  private async open(start: RunStart): Promise<Link> {
    const { parts } = this;
    const [link, input] = await Promise.all([parts.link(), parts.input(start)]);
    const { client, cluster } = link;
    const options = {
      workflowId: start.runId,
      taskQueue: cluster.queue,
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
      // A task that times out is replayed from the start, so a busy worker that missed the default would miss it again.
      workflowTaskTimeout: '1 minute',
    } as const;
    if (input) {
      await withDeadline(link, () => client.workflow.start(WORKFLOW_TYPE, { ...options, args: [input] })).catch(
        (error: Error) => {
          if (error.name !== 'WorkflowExecutionAlreadyStartedError') throw error;
        },
      );
      await parts.reached();
    }
    const open = input !== undefined || (await markOf(link, start.runId)).open;
    const ended = this.awaitEnd(link, start.runId);
    // Asking about a run that has ended would make a worker replay it.
    if (!open) await ended;
    return link;
  }

  private async awaitEnd(link: Link, runId: string): Promise<void> {
    const { signal } = this.stopping;
    const result = (): Promise<Batch[]> => link.client.workflow.getHandle(runId).result() as Promise<Batch[]>;
    while (!this.ending && !signal.aborted)
      try {
        this.ending = await abortable(link, signal, result).catch(endingFor);
      } catch (error) {
        this.failed(error);
        await sleep(MAX_PAUSE_MS, undefined, { signal }).catch(() => undefined);
      }
    this.querying.abort();
    this.pause.abort();
  }

  /** Returns true once this process need not mirror the run any more. */
  private async poll(link: Link, runId: string): Promise<boolean> {
    const { writer, ownership } = this.parts;
    const signals = ownership.readSignals();
    for (const signal of signals.filter(({ key }) => !this.sent.has(key))) {
      await withDeadline(link, () => link.client.workflow.getHandle(runId).signal(names.signal, signal));
      this.sent.add(signal.key);
    }
    // Read before the query, so that any event that the query misses changes the mark.
    const before = this.status === 'suspended' ? await markOf(link, runId) : undefined;
    const page = await queryJournal(link, runId, writer.seq, this.querying.signal);
    this.parts.heard();
    if (await this.copy(page.batches)) return true;
    if (page.batches.length > 0) this.pauseMs = MIN_PAUSE_MS;
    if (this.status !== 'suspended' && page.batches.length < BATCHES_PER_PAGE) this.catchUp();
    if (page.batches.length > 0 || !before || signals.some(({ key }) => !page.heard.includes(key))) return false;
    await this.parts.reached(before.mark);
    writer.park(signals.length);
    return true;
  }

  private async copy(batches: Batch[]): Promise<boolean> {
    const { writer } = this.parts;
    for (const { at, events } of batches.filter(({ seq }) => seq > writer.seq)) {
      for (const event of events) writer.add(event);
      const last = events.findLast(
        (event): event is Extract<RunEvent, { type: 'status' | 'ended' }> =>
          event.type === 'status' || event.type === 'ended',
      );
      this.status = last?.status ?? this.status;
      const release = last?.type === 'ended';
      // The row says that the run waits only once it is known that no answer is on its way.
      const update = {
        status: release ? this.status : 'running',
        release,
        signalsRead: Number.MAX_SAFE_INTEGER,
      } as const;
      let commit;
      while ((commit = writer.commit(() => update, at)) === 'later' && !this.stopping.signal.aborted)
        await sleep(RETRY_MS);
      if (release || commit !== 'done') return true;
    }
    return false;
  }
}
