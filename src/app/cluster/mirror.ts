import { rm } from 'node:fs/promises';
import pLimit from 'p-limit';
import { runFolder } from '../../effects/run-files.ts';
import type { Supervisor } from '../../local/supervisor.ts';
import { BatonError } from '../../model/errors.ts';
import { isRunId, summaryOf, type History, type RunRow } from '../../store/history.ts';
import type { KeyValueStore } from '../../store/key-value.ts';
import type { Keyring } from '../../store/keyring.ts';
import { markOf } from '../../temporal/calls.ts';
import type { RunInput } from '../../temporal/contract.ts';
import { inputOf, listRuns } from '../../temporal/listing.ts';
import { queueOf, runsAlone } from '../../triggers/turn.ts';
import type { Catalog } from '../catalog/catalog.ts';
import { markName, type ClusterRuns } from './runs.ts';

const LOOK_BACK_MS = 30 * 86_400_000;
/** Temporal's lists lag, and its clock is not this machine's. */
const OVERLAP_MS = 10 * 60_000;
const [POLL_MS, FRESH_MS, AT_ONCE] = [3000, 1000, 8];

export interface MirrorParts {
  cluster: ClusterRuns;
  supervisor: Supervisor;
  history: History;
  store: KeyValueStore;
  keyring: Keyring;
  root: string;
  catalog: Catalog;
  trusted(): boolean;
}

const deletionOf = (runId: string): string => `cluster/deleted/${runId}`;

/** Keeps a local mirror of each of the project's runs on the cluster, wherever it was started or answered. */
export class ClusterMirrors {
  private readonly parts: MirrorParts;
  /** Runs of other projects, and those that this key and store do not open. */
  private readonly foreign = new Set<string>();
  private readonly looks = new Map<string, Promise<void>>();
  private listedAt: number | undefined;
  private timer: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(parts: MirrorParts) {
    this.parts = parts;
  }

  /** Starts polling. From then on, reads use the mirror and never wait for the cluster. */
  poll(then: () => unknown): void {
    if (this.timer || !this.parts.cluster.isSet) return;
    const round = async (): Promise<void> => {
      await this.lookAtAll().then(then, (error: unknown) => this.parts.cluster.reportOnce(error));
      if (!this.closed) this.timer = setTimeout(() => void round(), POLL_MS).unref();
    };
    this.timer = setTimeout(() => void round()).unref();
  }

  /** Brings one run up to date, or all. Where that fails the user is told, and reads what is here. */
  async catchUp(runId?: string): Promise<void> {
    const { cluster, history, supervisor } = this.parts;
    if (this.timer || !this.parts.trusted() || (runId && !cluster.isSet && supervisor.drives(runId))) return;
    const row = runId === undefined ? undefined : history.find(runId);
    if (row ? row.ended_at !== null || !summaryOf(row).cluster : !cluster.isSet) return;
    if (row && !cluster.has(summaryOf(row).cluster))
      return cluster.reportOnce(cluster.refusal(summaryOf(row).cluster!));
    if (row && cluster.follows(row.id) && !this.looks.has(row.id) && !this.looks.has('')) return;
    const name = row && !this.looks.has('') ? row.id : '';
    if (!this.looks.has(name)) {
      const look = (row ? this.lookAt(row) : this.lookAtAll()).catch((error: unknown) => cluster.reportOnce(error));
      this.looks.set(name, look);
      void look.then(() => setTimeout(() => this.looks.delete(name), FRESH_MS).unref());
    }
    await this.looks.get(name);
  }

  /** Call it before rows are deleted. Age alone removes no logs of a teammate's run, who may mean to keep them. */
  async forget(rows: RunRow[], byAge: boolean): Promise<void> {
    const { store, cluster } = this.parts;
    const copies = rows.map(summaryOf).filter((run) => run.cluster && isRunId(run.runId));
    if (copies.length === 0) return;
    await store.transaction(() => {
      for (const { runId } of copies) {
        store.claim(deletionOf(runId), Date.now() + 2 * LOOK_BACK_MS);
        store.put(markName(runId), undefined);
      }
    });
    for (const { runId, startedOn } of copies)
      if (!byAge || !startedOn)
        await rm(runFolder(cluster.store, runId), { recursive: true, force: true, maxRetries: 2 });
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
  }

  private async lookAtAll(): Promise<void> {
    const { cluster, history } = this.parts;
    await this.discover();
    const rows = history.list({ statuses: ['running', 'suspended'], limit: 1000 });
    const here = rows.filter((row) => cluster.has(summaryOf(row).cluster));
    await pLimit(AT_ONCE).map(here, (row) => this.lookAt(row));
    cluster.reportOnce(undefined, 'no-cluster');
  }

  private async lookAt(row: RunRow): Promise<void> {
    const { cluster, supervisor, store } = this.parts;
    // A run that waits its turn is not on the cluster yet, and mirroring it would start it.
    if (row.status === 'pending') return;
    const isParked = row.owner === null && row.wake_at === null;
    if (isParked && (await markOf(await cluster.link(), row.id)).mark === store.get(markName(row.id))) return;
    await supervisor.mirror(row);
    if (!this.timer) await cluster.caughtUp(row.id);
  }

  private isNew(runId: string): boolean {
    const { history, store } = this.parts;
    return isRunId(runId) && !this.foreign.has(runId) && !history.find(runId) && !store.get(deletionOf(runId));
  }

  private async discover(): Promise<void> {
    const { cluster, store, keyring } = this.parts;
    const [link, project, now] = [await cluster.link(), await cluster.project(), Date.now()];
    // With another key or store, runs that were passed over may open.
    const cursor = `cluster/listed/${keyring.sign(JSON.stringify([link.cluster, project, cluster.store, keyring.configured]))}`;
    const since = Math.max((this.listedAt ?? store.get<number>(cursor) ?? 0) - OVERLAP_MS, now - LOOK_BACK_MS);
    const ids = (await listRuns(link, since)).filter((id) => this.isNew(id));
    const inputs = await pLimit(AT_ONCE).map(ids, (id) =>
      inputOf(link, id).catch((error: unknown) => {
        if (!(error instanceof BatonError)) throw error;
        if (error.code === 'no-payload') cluster.reportOnce(error);
      }),
    );
    const copied: string[] = [];
    for (const [index, id] of ids.entries()) {
      const input = inputs[index];
      if (input?.project !== project || input.start.runId !== id) this.foreign.add(id);
      else if (await this.copy(input)) copied.push(id);
    }
    if (!this.timer) await Promise.all(copied.map((id) => cluster.caughtUp(id)));
    this.listedAt = now;
    if (copied.length > 0) await store.set(cursor, now);
  }

  private async copy({ start, source, about, machine, commit }: RunInput): Promise<string | undefined> {
    const { cluster, supervisor, store, catalog } = this.parts;
    const { runId, startedAt, ...rest } = start;
    const file = (await catalog.all()).find(({ id }) => id === start.workflow.id)?.file;
    const admit = (): 'running' | undefined => {
      if (!this.isNew(runId)) return undefined;
      store.put(markName(runId), '');
      return 'running';
    };
    const order = {
      ...rest,
      file,
      source,
      about: { ...about, cluster: cluster.where(), startedOn: machine, startedFrom: commit },
      queue: runsAlone(start.workflow) ? queueOf(this.parts, start.workflow) : undefined,
      admit,
    };
    return supervisor.start(order, runId, Date.parse(startedAt));
  }
}
