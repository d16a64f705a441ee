import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import type { EffectHost } from '../effects/context.ts';
import { activitiesFor } from './activities.ts';
import { commitWatch } from './commit.ts';
import type { Link } from './connection.ts';
import { overflowQueue } from './contract.ts';
import { failureConverterIn } from './failure-converter.ts';
import { anyCommitOf, projectOf } from './project.ts';
import { loadSdk } from './sdk.ts';
import { Slots } from './slots.ts';
import { workflowBundleIn } from './workflow-bundle.ts';

const MAX_OVERFLOW_ACTIVITIES = 10_000;

export interface WorkerOptions {
  link: Link;
  host: EffectHost;
  slots: number;
  signal: AbortSignal;
  ready(): void;
}

/** Serves the shared task queue and this checkout's own, until `signal` aborts. */
export async function runWorker({ link, host, slots, signal, ready }: WorkerOptions): Promise<void> {
  const { DefaultLogger, NativeConnection, Runtime, Worker } = loadSdk('worker', host.home);
  const { Context } = loadSdk('activity', host.home);
  const { cluster, client, connectionOptions } = link;
  const failureConverterPath = await failureConverterIn(host.home);
  const dataConverter = { ...link.dataConverter, failureConverterPath };
  const place = `${hostname()}:${host.root}`;
  const checkout = `${cluster.queue}@${hostname()}-${createHash('sha256').update(host.root).digest('hex').slice(0, 10)}`;
  Runtime.install({ logger: new DefaultLogger('ERROR'), shutdownSignals: [] });
  const commitFor = commitWatch(host.root, host.env);
  const shared = new Slots(slots);
  const activities = activitiesFor({
    ...{ host, client, checkout, slots: shared },
    current: () => Context.current(),
    async refusal(wanted) {
      if (wanted?.startsWith(anyCommitOf('')))
        return wanted === anyCommitOf(await projectOf(host.root, host.env))
          ? undefined
          : `The worker in ${place} has another project than this schedule. Give each project a task queue of its own, or for a shallow clone set BATON_TEMPORAL_PROJECT everywhere.`;
      const commit = wanted && (await commitFor(wanted));
      if (commit === wanted) return undefined;
      const has = commit ? `is at commit ${commit.slice(0, 10)}` : 'is not in a git repository';
      return `The worker in ${place} ${has}, and this run needs ${wanted!.slice(0, 10)}. Check that commit out there.`;
    },
  });
  const connection = await NativeConnection.connect(connectionOptions);
  const common = {
    ...{ connection, dataConverter, activities, namespace: cluster.namespace },
    // A cancel reaches an activity in the reply to a heartbeat.
    maxHeartbeatThrottleInterval: 250,
  };
  const workflowBundle = await workflowBundleIn(host.home, failureConverterPath);
  const fixed = { type: 'fixed-size', numSlots: 40 } as const;
  const tuner = {
    ...{ workflowTaskSlotSupplier: fixed, localActivityTaskSlotSupplier: fixed, nexusTaskSlotSupplier: fixed },
    activityTaskSlotSupplier: shared.supplier,
  };
  const workers = await Promise.all([
    Worker.create({
      ...common,
      taskQueue: cluster.queue,
      tuner,
      workflowBundle,
      stickyQueueScheduleToStartTimeout: 2000,
    }),
    Worker.create({ ...common, taskQueue: checkout, maxConcurrentActivityTaskExecutions: slots }),
    Worker.create({
      ...common,
      taskQueue: overflowQueue(checkout),
      maxConcurrentActivityTaskExecutions: MAX_OVERFLOW_ACTIVITIES,
    }),
  ]);
  const running = workers.map((worker) => worker.run());
  const stop = (): void => workers.forEach((worker) => worker.getState() === 'RUNNING' && worker.shutdown());
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  ready();
  await Promise.all(running).finally(stop);
  await connection.close();
}
