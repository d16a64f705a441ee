import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkflowHandle } from '@temporalio/client';
import type { RunStart } from '../engine/interpret.ts';
import type { Ownership } from '../local/local-stage.ts';
import type { RunWriter } from '../local/run-writer.ts';
import type { Driver } from '../local/supervisor.ts';
import { messageOf } from '../model/errors.ts';
import type { Batch, RunEvent, RunStatus } from '../model/events.ts';
import type { Key } from '../model/keys.ts';
import type { Past } from '../runtime/recording.ts';
import type { Link } from './connection.ts';
import { names, WORKFLOW_TYPE, type News, type RunInput } from './contract.ts';

const [LOOK_MS, QUERY_MS, RETRY_MS] = [200, 5000, 50];

export interface FollowerParts {
  link(): Promise<Link>;
  /** What to start the run with, where Temporal does not have it yet. */
  input(start: RunStart): Promise<RunInput>;
  writer: RunWriter;
  ownership: Ownership;
  warn(message: string): void;
}

/**
 * Owns the local copy of a run that Temporal runs: it starts the run, passes answers on, and copies the journal. Every
 * view, and the rule that the first answer wins, therefore work as they do for any run.
 */
export class Follower implements Driver {
  private readonly parts: FollowerParts;
  private readonly stopping = new AbortController();
  private readonly sent = new Set<Key>();
  private status: RunStatus = 'running';
  private following = Promise.resolve();
  private ending: Batch[] | undefined;
  private wake = (): void => undefined;

  constructor(parts: FollowerParts) {
    this.parts = parts;
  }

  begin(start: RunStart, past?: Past): void {
    for (const { began, at } of past?.recording.unsettled.values() ?? [])
      if (began.question) this.parts.writer.stillAsks({ ...began.question, key: began.key, askedAt: at });
    this.status = past?.recording.status ?? 'running';
    this.following = this.follow(start).finally(() => this.parts.ownership.released());
  }

  checkSignals(): void {
    this.wake();
  }

  /** The run goes on without this process. */
  async stop(): Promise<void> {
    this.stopping.abort();
    this.wake();
    await this.following;
  }

  private async follow(start: RunStart): Promise<void> {
    let handle: WorkflowHandle | undefined;
    let warned = false;
    while (!this.stopping.signal.aborted) {
      try {
        const link = await this.parts.link();
        handle ??= await this.open(link, start);
        if (await this.look(link, handle)) return;
      } catch (error) {
        if (!warned && !this.stopping.signal.aborted && !this.ending)
          this.parts.warn(
            `Run ${start.runId} waits for Temporal, or for a worker: is "baton worker" running? (${messageOf(error)})`,
          );
        warned = true;
      }
      if (!this.ending) await Promise.race([sleep(LOOK_MS), new Promise<void>((resolve) => (this.wake = resolve))]);
    }
  }

  private async open({ client, cluster }: Link, start: RunStart): Promise<WorkflowHandle> {
    const options = {
      workflowId: start.runId,
      taskQueue: cluster.queue,
      workflowIdReusePolicy: 'REJECT_DUPLICATE',
    } as const;
    if (this.parts.writer.seq === 0)
      await client.workflow
        .start(WORKFLOW_TYPE, { ...options, args: [await this.parts.input(start)] })
        .catch((error: Error) => {
          if (error.name !== 'WorkflowExecutionAlreadyStartedError') throw error;
        });
    const handle = client.workflow.getHandle(start.runId);
    const lost = (error: Error): Batch[] | undefined => {
      if (!/^Workflow(Failed|NotFound)Error$/.test(error.name)) return undefined;
      const ended = {
        type: 'ended',
        key: '',
        status: 'failed',
        error: `Temporal ended the run: ${error.message}.`,
      } as const;
      return [{ seq: Infinity, at: Date.now(), events: [ended] }];
    };
    void (async () => {
      const { signal } = this.stopping;
      while (!this.ending && !signal.aborted) {
        this.ending = await client.withAbortSignal(signal, () => handle.result() as Promise<Batch[]>).catch(lost);
        if (!this.ending) await sleep(LOOK_MS);
      }
      this.wake();
    })();
    return handle;
  }

  /** Returns true once this process need not follow the run any more. */
  private async look({ client }: Link, handle: WorkflowHandle): Promise<boolean> {
    const { writer, ownership } = this.parts;
    if (this.ending) return this.copy(this.ending);
    const signals = ownership.readSignals();
    for (const signal of signals.filter(({ key }) => !this.sent.has(key))) {
      await handle.signal(names.signal, signal);
      this.sent.add(signal.key);
    }
    const query = (): Promise<News> => handle.query(names.news, writer.seq);
    const news = await client.withAbortSignal(this.stopping.signal, () =>
      client.withDeadline(Date.now() + QUERY_MS, query),
    );
    if (await this.copy(news.batches)) return true;
    if (news.batches.length > 0 || this.status !== 'suspended' || signals.some(({ key }) => !news.heard.includes(key)))
      return false;
    writer.park(signals.length);
    return this.finish(true);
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
      const standing = {
        status: release ? this.status : 'running',
        release,
        signalsRead: Number.MAX_SAFE_INTEGER,
      } as const;
      let commit;
      while ((commit = writer.commit(() => standing, at)) === 'later') await sleep(RETRY_MS);
      if (this.finish(release || commit === 'lease-lost')) return true;
    }
    return false;
  }

  private finish(over: boolean): boolean {
    if (over) this.stopping.abort();
    return over;
  }
}
