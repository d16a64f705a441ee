import { hostname } from 'node:os';
import { resolve } from 'node:path';
import type { Ownership } from '../../local/platform.ts';
import type { Driver } from '../../local/supervisor.ts';
import { BatonError, codeOf } from '../../model/errors.ts';
import { CANCEL_KEY } from '../../model/run/keys.ts';
import type { Cluster, RunAbout } from '../../model/run/summary.ts';
import type { KeyValueStore } from '../../store/key-value.ts';
import type { Keyring } from '../../store/keyring.ts';
import type { RunWriter } from '../../store/run-writer.ts';
import { hasStartedTask, markOf, queryJournal, withDeadline } from '../../temporal/calls.ts';
import { commitOf } from '../../temporal/commit.ts';
import { connect, clusterOf, type Link, type TemporalOptions } from '../../temporal/connection.ts';
import { names } from '../../temporal/contract.ts';
import { clusterError, isMissing } from '../../temporal/errors.ts';
import { JournalMirror } from '../../temporal/journal-mirror.ts';
import { projectOf } from '../../temporal/project.ts';
import type { Settings } from '../settings.ts';

export interface ClusterParts {
  root: string;
  env: NodeJS.ProcessEnv;
  settings: Settings;
  keyring: Keyring;
  /** Calls that fail are tried again for a while, as a worker's must be. */
  patient?: boolean;
  warn(message: string): void;
}

/** Set once Temporal has a run. For a parked mirror, it holds the position in the history up to which the mirror is complete. */
export const markName = (runId: string): string => `cluster/mark/${runId}`;

/** A workspace's dealings with Temporal. Nothing of the SDK is loaded until an address is set. */
export class ClusterRuns {
  readonly store: string;
  readonly isSet: boolean;
  private readonly parts: ClusterParts;
  private readonly options: TemporalOptions;
  private readonly closing = new AbortController();
  private readonly mirrors = new Map<string, JournalMirror>();
  /** The codes of the errors that have been reported. */
  private readonly told = new Set<string>();
  /** The runs whose errors `confirmCancel` throws, so that they are not reported twice. */
  private readonly cancelling = new Set<string>();
  private linking: Promise<Link> | undefined;
  private place: Cluster | undefined;
  private named: Promise<string> | undefined;

  constructor(parts: ClusterParts) {
    const { root, settings, env, keyring, patient } = parts;
    const [address, home] = [settings.temporalAddress.trim(), settings.home];
    this.parts = parts;
    this.isSet = address !== '';
    this.store = settings.temporalStore ? resolve(root, settings.temporalStore) : resolve(home, 'temporal');
    this.options = { address, store: this.store, home, env, keyring, patient, closing: this.closing.signal };
  }

  link(): Promise<Link> {
    return (this.linking ??= connect(this.options).catch((error: unknown) => {
      this.linking = undefined;
      throw error;
    }));
  }

  /** The cluster that is set. It contacts nothing. */
  where(): Cluster {
    return (this.place ??= clusterOf(this.options));
  }

  project(): Promise<string> {
    return (this.named ??= projectOf(this.parts.root, this.parts.env));
  }

  has(cluster: Cluster | undefined): boolean {
    return cluster?.address === this.options.address && cluster.namespace === this.where().namespace;
  }

  /** A run's record never decides what is contacted, since a database may come with a repository. */
  require(cluster: Cluster): void {
    if (!this.has(cluster)) throw this.refusal(cluster);
  }

  refusal(cluster: Cluster): BatonError {
    const nameOf = ({ address, namespace }: Cluster): string => `${address} (namespace "${namespace}")`;
    const now = this.isSet ? `Baton is now set to ${nameOf(this.where())}` : 'no cluster is set now';
    return new BatonError(
      'other-cluster',
      `This run is on Temporal at ${nameOf(cluster)}, but ${now}. Set BATON_TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE back to reach it.`,
    );
  }

  /** Reports each code of error once, until a later call lists it as `passed`. */
  reportOnce(error?: unknown, ...passed: string[]): void {
    for (const code of passed) this.told.delete(code);
    if (error === undefined || this.closing.signal.aborted) return;
    const { code, message } = clusterError(this.options, error);
    if (!this.told.has(code)) this.parts.warn(message);
    this.told.add(code);
  }

  mirror(
    store: KeyValueStore,
    writer: RunWriter,
    ownership: Ownership,
    { runId, source, ...about }: RunAbout & { runId: string; source: string },
  ): Driver {
    const mirror = new JournalMirror({
      writer,
      ownership: {
        ...ownership,
        released: () => {
          this.mirrors.delete(runId);
          ownership.released();
        },
      },
      link: () => this.link(),
      input: async (start) => {
        if (writer.seq > 0 || store.get(markName(runId)) !== undefined) return undefined;
        const [commit, project] = await Promise.all([commitOf(this.parts.root, this.parts.env), this.project()]);
        return { start, source, about, commit, project, machine: hostname() };
      },
      reached: (mark = '') => store.set(markName(runId), mark),
      heard: (error) => {
        if (error === undefined) this.reportOnce(undefined, 'no-cluster', 'no-worker', 'slow-worker', 'stuck');
        else if (!this.cancelling.has(runId)) this.reportOnce(error);
      },
    });
    this.mirrors.set(runId, mirror);
    return mirror;
  }

  follows(runId: string): boolean {
    return this.mirrors.has(runId);
  }

  async caughtUp(runId: string): Promise<void> {
    await this.mirrors.get(runId)?.caughtUp;
  }

  /** Throws where a stored cancel cannot take effect for now, so that nobody waits for it. */
  async confirmCancel(runId: string): Promise<void> {
    let kept = 'The cancel is kept here, and is sent once Baton reaches the cluster.';
    this.cancelling.add(runId);
    try {
      const link = await this.link();
      await withDeadline(link, () =>
        link.client.workflow.getHandle(runId).signal(names.signal, { key: CANCEL_KEY, output: {} }),
      );
      kept = 'Temporal has the cancel, which takes effect then.';
      await this.answered(link, runId);
    } catch (error) {
      if (isMissing(error) || this.closing.signal.aborted) return;
      const { code, message } = clusterError(this.options, error);
      this.told.add(code);
      throw new BatonError(code, `${message} ${kept}`);
    } finally {
      this.cancelling.delete(runId);
    }
  }

  /** Ends a run on the cluster with no worker's help, and with no payload that one would have to decrypt. */
  async terminate(cluster: Cluster, runId: string, reason: string): Promise<void> {
    this.require(cluster);
    try {
      const link = await this.link();
      await withDeadline(link, () => link.client.workflow.getHandle(runId).terminate(reason));
    } catch (error) {
      if (!isMissing(error)) throw clusterError(this.options, error);
    }
  }

  /** Keeps waiting while a busy worker holds the run's workflow task. */
  private async answered(link: Link, runId: string, isLast = false): Promise<void> {
    if (!(await markOf(link, runId)).open) return;
    await queryJournal(link, runId, Number.MAX_SAFE_INTEGER, this.closing.signal).catch(async (error: unknown) => {
      if (isLast || codeOf(error) !== 'slow-worker') throw error;
      // It may have finished since the query timed out.
      await this.answered(link, runId, !(await hasStartedTask(link, runId)));
    });
  }

  /** Ends every call that is under way. */
  async close(): Promise<void> {
    this.closing.abort();
    await this.linking?.catch(() => undefined);
  }
}
