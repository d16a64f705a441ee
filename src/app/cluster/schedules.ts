import type { RunSpec } from '../../local/supervisor.ts';
import { BatonError, isError, messageOf } from '../../model/errors.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import type { KeyValueStore } from '../../store/key-value.ts';
import type { Keyring } from '../../store/keyring.ts';
import { runStart } from '../../store/stored-run.ts';
import { clusterError } from '../../temporal/errors.ts';
import { anyCommitOf } from '../../temporal/project.ts';
import { publish, setPaused, withdraw, type Publication } from '../../temporal/schedules.ts';
import { archiveOf, pauseOf } from '../../triggers/firing.ts';
import type { Schedule } from '../../triggers/schedule/times.ts';
import type { Armed } from '../../triggers/source.ts';
import type { Catalog } from '../catalog/catalog.ts';
import type { StartPlan } from '../runs/start-plan.ts';
import type { ClusterRuns } from './runs.ts';

export interface ScheduleParts {
  root: string;
  cluster: ClusterRuns;
  catalog: Catalog;
  store: KeyValueStore;
  keyring: Keyring;
  /** The enabled triggers. None in a process that fires none. */
  armed(): Promise<Armed[]>;
  prepare(order: StartPlan): Promise<RunSpec>;
  warn(message: string): void;
}

/** What this workspace last gave to Temporal under a schedule's id. */
type Published = { workflowId: string; file: string; index: number; digest: string };

const schedulesOf = ({ triggers = [] }: Workflow): Schedule[] => triggers.filter((one) => one.kind === 'schedule');

/**
 * Keeps Temporal's schedules in step with this workspace's files. It acts only on what has changed here, so a teammate
 * who lacks a workflow, or has not enabled it, removes nothing, and two who differ do not keep overwriting each other.
 */
export class ClusterSchedules {
  /** No refresh has reached the cluster since the last change. */
  behind = true;
  private readonly parts: ScheduleParts;
  /** Seen by this process to exist, for a cluster may have been started afresh. */
  private readonly ensured = new Set<string>();
  private readonly warned = new Set<string>();
  private refreshing = Promise.resolve();

  constructor(parts: ScheduleParts) {
    this.parts = parts;
  }

  refresh(): Promise<void> {
    const { cluster } = this.parts;
    if (!cluster.isSet) return this.refreshing;
    return (this.refreshing = this.refreshing.then(async () => {
      this.behind = false;
      await this.reconcile().catch((error: unknown) => {
        this.behind = true;
        if (error instanceof BatonError) cluster.reportOnce(error);
        else this.warnOnce(`Temporal's schedules are not up to date. ${clusterError(cluster.where(), error).message}`);
      });
    }));
  }

  /** A pause on the cluster holds for the whole team. */
  async pause(workflow: Workflow, paused: boolean): Promise<void> {
    const { cluster } = this.parts;
    for (const index of cluster.isSet ? schedulesOf(workflow).keys() : []) {
      const link = await cluster.link();
      await setPaused(link, await this.idOf(workflow.id, index), paused).catch((error: unknown) => {
        throw clusterError(link.cluster, error);
      });
    }
  }

  private warnOnce(message: string): void {
    if (!this.warned.has(message)) this.parts.warn(message);
    this.warned.add(message);
  }

  private async idOf(workflowId: string, index: number): Promise<string> {
    const { cluster } = this.parts;
    return [cluster.where().queue, await cluster.project(), workflowId, index + 1].join('/');
  }

  private async reconcile(): Promise<void> {
    const { root, cluster, store, keyring } = this.parts;
    // Signed, so that a database from elsewhere removes nothing.
    const prefix = `cluster/schedules/${keyring.sign(JSON.stringify([root, cluster.where()]))}/`;
    const published = store.under<Published>(prefix);
    for (const armed of await this.parts.armed()) {
      const { workflow, file, trigger, onCluster } = armed;
      if (!onCluster || trigger.kind !== 'schedule') continue;
      const index = schedulesOf(workflow).indexOf(trigger);
      const id = await this.idOf(workflow.id, index);
      const before = published.get(id);
      published.delete(id);
      const publication = await this.publicationOf(id, armed, trigger).catch((error: unknown) => {
        this.warnOnce(`The schedule of "${workflow.id}" was not given to Temporal. ${messageOf(error)}`);
      });
      if (!publication) continue;
      const digest = keyring.sign(JSON.stringify(publication));
      const replace = digest !== before?.digest;
      if (!replace && this.ensured.has(id)) continue;
      await publish(await cluster.link(), publication, { paused: store.get(pauseOf(workflow.id)) === true, replace });
      this.ensured.add(id);
      if (replace) await store.set(prefix + id, { workflowId: workflow.id, file, index, digest } satisfies Published);
    }
    for (const [id, record] of published) {
      if (!(await this.isGone(record))) continue;
      await withdraw(await cluster.link(), id);
      await store.set(prefix + id, undefined);
    }
  }

  /** A file that is broken, or is code that has not been loaded, may still have its trigger. */
  private async isGone({ workflowId, file, index }: Published): Promise<boolean> {
    if (this.parts.store.get(archiveOf(workflowId))) return true;
    const candidates = (await this.parts.catalog.all()).filter(
      (found) => found.id === workflowId || found.file === file,
    );
    return candidates.every(
      ({ workflow, problems }) =>
        workflow && !problems.some(isError) && (workflow.id !== workflowId || schedulesOf(workflow).length <= index),
    );
  }

  private async publicationOf(scheduleId: string, { workflow, file }: Armed, trigger: Schedule): Promise<Publication> {
    const { specOf } = await import('../../triggers/schedule/calendars.ts');
    const order = await this.parts.prepare({ workflow, file, inputs: {}, source: 'schedule' });
    const project = await this.parts.cluster.project();
    const start = runStart({ id: '', started_at: 0 }, workflow, order);
    // Workers move on to later commits while a schedule stays.
    const run = { start, source: 'schedule', about: order.about ?? {}, project, commit: anyCommitOf(project) };
    return { scheduleId, spec: specOf(trigger, Date.now()), overlap: trigger.overlap, run };
  }
}
