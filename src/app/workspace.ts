import { realpathSync } from 'node:fs';
import type { EffectHost, Resource } from '../effects/context.ts';
import { runFolder } from '../effects/run-files.ts';
import { Supervisor, type SupervisorParts } from '../local/supervisor.ts';
import { BatonError } from '../model/errors.ts';
import type { LogChunk } from '../model/run/summary.ts';
import { Database } from '../store/database.ts';
import { deleteRuns } from '../store/delete-runs.ts';
import { History, summaryOf, type RunRow } from '../store/history.ts';
import { KeyValueStore } from '../store/key-value.ts';
import { Keyring } from '../store/keyring.ts';
import { LeaseOwners } from '../store/lease-owners.ts';
import { StoreLocator } from '../store/store-locator.ts';
import { plainFolderOf } from '../store/store-place.ts';
import { archiveOf } from '../triggers/firing.ts';
import type { App } from './api.ts';
import { Catalog } from './catalog/catalog.ts';
import { consentsIn } from './catalog/consents.ts';
import { ListingCache } from './catalog/listing-cache.ts';
import type { ModuleOptions } from './catalog/modules.ts';
import { watchFolders } from './catalog/watch-folders.ts';
import { Changes } from './change-feed.ts';
import { ClusterMirrors } from './cluster/mirror.ts';
import { ClusterRuns } from './cluster/runs.ts';
import { ClusterSchedules } from './cluster/schedules.ts';
import { createEffectHost } from './effect-host.ts';
import type { Logger } from './logger.ts';
import { loopFolder } from './loops/files.ts';
import { LoopStates } from './loops/status.ts';
import { changeMarkerIn } from './playbooks/state.ts';
import { promised } from './promised.ts';
import { Bookkeeper } from './runs/bookkeeper.ts';
import { cancelRun, isSettled, type RunParts } from './runs/control.ts';
import { LockedRuns } from './runs/locked-runs.ts';
import { LogReader } from './runs/log-reader.ts';
import { RunLog } from './runs/logging.ts';
import { Retention } from './runs/retention.ts';
import { ServiceWatch } from './runs/service-watch.ts';
import type { StartPlan } from './runs/start-plan.ts';
import { prepareRun, startRun } from './runs/start.ts';
import { RunStateCache } from './runs/state-cache.ts';
import { unmergedWork } from './runs/unmerged-work.ts';
import { Waiters } from './runs/waiters.ts';
import { resolveSettings, settingRecords, type GivenSettings, type Settings } from './settings.ts';
import { TriggerControl } from './triggers.ts';

export interface AppOptions {
  /** The workspace's folder. */
  root: string;
  env?: Record<string, string | undefined>;
  settings?: GivenSettings;
  /** False lets the workspace be looked at, and nothing in it run. */
  trusted?: boolean;
  /** Recover this user's stranded runs unasked, and fire triggers, as a process that stays up should. */
  recover?: boolean;
  /** A definition in code runs when it is asked for by name, and never for a list. Otherwise it must be enabled. */
  namingIsConsent?: boolean;
  /** This process was started for a background run, so it drives that run itself. */
  isBackground?: boolean;
  /** Logs what the runs that this process drives do. */
  logger?: Logger;
}

/** The parts of an open workspace, wired together. */
export interface Workspace extends Pick<App, 'trust' | 'watch' | 'close'> {
  root: string;
  env: NodeJS.ProcessEnv;
  settings: Settings;
  consents: ReturnType<typeof consentsIn>;
  catalog: Catalog;
  host: EffectHost;
  history: History;
  bookkeeper: Bookkeeper;
  views: RunStateCache;
  store: KeyValueStore;
  changes: Changes;
  triggers: TriggerControl;
  supervisor: Supervisor;
  cluster: ClusterRuns;
  mirrors: ClusterMirrors;
  schedules: ClusterSchedules;
  loopStates: LoopStates;
  services: ServiceWatch;
  parts: RunParts & {
    catalog: Catalog;
    store: KeyValueStore;
    definition: EffectHost['definition'];
  };
  isTrusted: () => boolean;
  requireTrust: () => void;
  isArchived: (workflowId: string) => boolean;
  checkForChanges: () => void;
  start: (order: StartPlan, typed?: Record<string, string>, first?: () => Promise<void>) => Promise<string | undefined>;
  /** A run's row. The mirror of a cluster's run is brought up to date first. */
  current: (runId: string) => Promise<RunRow>;
  settled: (runId: string) => Promise<RunRow>;
  remove: (rows: RunRow[]) => Promise<void>;
  log: (runId: string, key: string, from?: number) => LogChunk;
}

export function openWorkspace(options: AppOptions): Workspace {
  const root = realpathSync(options.root);
  const env = { ...(options.env ?? process.env) };
  const settings = resolveSettings(env, options.settings);
  const consents = consentsIn(settings.home);
  const listings = new ListingCache({ home: settings.home, root: options.root });
  const policy: ModuleOptions['policy'] = () => (!trusted ? 'never' : options.namingIsConsent ? 'named' : 'enabled');
  const catalog = new Catalog(
    settings.dirs,
    { root: options.root, env, consents, policy, loaded: workflowsChanged },
    listings,
  );
  let trusted = options.trusted ?? true;
  const [changes, waiters] = [new Changes(), new Waiters()];
  const warn = (message: string): void => changes.tell({ type: 'error', message });
  const place = new StoreLocator({
    ...{ root, env, dbPath: settings.dbPath, mayMove: () => trusted },
    // Nobody listens until the workspace is open.
    warn: (message) => void setImmediate(warn, message),
  });
  const host: EffectHost & Resource = createEffectHost(root, place, env, settings, catalog, (runId) =>
    triggers.callCheckOf(runId),
  );
  const database = new Database(place);
  const history = new History(database);
  const bookkeeper = new Bookkeeper({ database, history, warn });
  const views = new RunStateCache(history, settings.maxCompletedRuns);
  const logs = new LogReader(history, (row) => (summaryOf(row).cluster ? cluster.store : host.dataDir));
  const log: Workspace['log'] = (...given) => logs.read(...given);
  const runLog = options.logger && new RunLog({ logger: options.logger, history, readLog: log, warn });
  const remove = async (rows: RunRow[], byAge = false): Promise<void> => {
    await (await bookkeeper.ledger()).count(rows);
    await services.endLeftOver();
    await mirrors.forget(rows, byAge);
    logs.forget();
    await deleteRuns(database, host, rows).finally(() => changes.tell({ type: 'runs' }));
  };
  const keepDays = settings.maxRunAge === settingRecords.maxRunAge.default ? undefined : settings.maxRunAge;
  const spares = [
    (row: RunRow): boolean => isArchived(row.workflow_id),
    async ({ id }: RunRow): Promise<boolean> => (await unmergedWork(host, id)).length > 0,
  ];
  const retention = new Retention({ history, keepDays, spares, remove: (rows) => remove(rows, true), warn });
  const keyring = new Keyring(settings.home, settings.encryptionKey, place.relocate);
  const [owners, store] = [new LeaseOwners(database), new KeyValueStore(database)];
  const isArchived = (id: string): boolean => store.get(archiveOf(id)) === true;
  const hasChanged = changeMarkerIn(store);
  const cluster = new ClusterRuns({ root, env, settings, keyring, warn });
  const changed: SupervisorParts['changed'] = (commit) => {
    if (commit) for (const listener of [views, runLog, loopStates]) listener?.committed(commit);
    else checkForChanges();
    changes.tell({ type: 'runs' });
    if (!commit || commit.events.some(({ type }) => type === 'status' || type === 'ended')) waiters.wake(commit?.runId);
  };
  const handOver: SupervisorParts['handOver'] = async (runId, epoch) => {
    const same = { root: options.root, env, settings, namingIsConsent: options.namingIsConsent };
    const background = await import('./background/hand-over.ts');
    await background.handOver({ options: same, runId, epoch }, runFolder(host.dataDir, runId));
  };
  const supervisor = new Supervisor({
    handOver: options.isBackground ? undefined : handOver,
    mirror: (...given) => cluster.mirror(store, ...given),
    clusterStore: cluster.store,
    requireCluster: (place) => cluster.require(place),
    database,
    history,
    owners,
    host,
    keyring,
    changed,
    warn,
  });
  const locked = new LockedRuns({ database, owners, history, views, keyring, cluster, changed });
  const parts = { history, views, supervisor, catalog, keyring, host, store, locked, definition: host.definition };
  const dataDirs = (): string[] => [host.dataDir, cluster.store];
  const services = new ServiceWatch({ history, supervisor, dataDirs, isTrusted: () => trusted, warn });
  const loopStates: LoopStates = new LoopStates({ ...parts, root, store, settled, warn });
  let folderWatch: ReturnType<typeof watchFolders> | undefined;

  const mirrors: ClusterMirrors = new ClusterMirrors({ ...parts, root, cluster, store, trusted: () => trusted });

  const requireTrust = (): void => {
    if (!trusted)
      throw new BatonError('untrusted', 'This workspace is not trusted, so Baton runs nothing in it. Trust it first.');
  };
  const { preparationFile } = catalog;
  const startParts = {
    env,
    settings,
    host,
    preparationFile,
    supervisor,
    cluster,
    retention,
    bookkeeper,
    runLog,
    keepDays,
    isArchived,
    ...{ root, history, keyring, owners, mirrors },
    cancel: (runId: string) => cancelRun(parts, runId),
  };
  const start: Workspace['start'] = (...given) => startRun(startParts, ...given);

  async function settled(runId: string): Promise<RunRow> {
    const release = supervisor.hold();
    try {
      let row = history.row(runId);
      for (; !isSettled(row); row = history.row(row.id)) await waiters.next(row.id);
      return row;
    } finally {
      release();
    }
  }

  const triggers: TriggerControl = new TriggerControl({
    ...{ root, openedAs: options.root, env, settings, catalog, history, owners, store, keyring, start, settled, warn },
    consents,
    generated: [
      host.dataDir,
      plainFolderOf(root),
      loopFolder(root),
      ...['', '-wal', '-shm'].map((ending) => database.file + ending),
    ],
    cancel: (runId) => cancelRun(parts, runId),
    fires: () => supervisor.recovers,
    changed() {
      changes.tell({ type: 'workflows' });
      if (supervisor.recovers) void schedules.refresh();
    },
  });
  const schedules: ClusterSchedules = new ClusterSchedules({
    ...{ root, cluster, catalog, store, keyring, warn },
    armed: async () => (await triggers.list()).armed,
    prepare: (order) => prepareRun(startParts, order),
  });

  function workflowsChanged(): void {
    changes.tell({ type: 'workflows' });
    if (supervisor.recovers) for (const each of [triggers.dispatcher, schedules]) void each.refresh();
  }

  function checkForChanges(): void {
    if (!hasChanged()) return;
    changes.tell({ type: 'drafts' });
    workflowsChanged();
  }

  function stayUp(): void {
    supervisor.recovers = trusted && options.recover === true;
    if (!supervisor.recovers) return;
    retention.start();
    bookkeeper.keepUp();
    folderWatch ??= watchFolders(catalog, workflowsChanged);
    void triggers.dispatcher.refresh();
    mirrors.poll(() => schedules.behind && schedules.refresh());
  }
  stayUp();

  return {
    ...{ root, env, settings, consents, catalog, host, history, views, store, changes, triggers, supervisor, cluster },
    ...{
      bookkeeper,
      mirrors,
      schedules,
      loopStates,
      services,
      parts,
      requireTrust,
      isArchived,
      checkForChanges,
      start,
      settled,
      remove,
      log,
    },
    isTrusted: () => trusted,
    async current(runId) {
      await mirrors.catchUp(runId);
      return history.row(runId);
    },
    trust: promised(() => {
      trusted = true;
      stayUp();
    }),
    watch(listener, { workflows = true } = {}) {
      if (workflows) folderWatch ??= watchFolders(catalog, workflowsChanged);
      return changes.watch(listener);
    },
    async close() {
      changes.close();
      mirrors.close();
      // A firing that is under way may still need a definition in code.
      await triggers.close();
      catalog.modules.close();
      await Promise.all([supervisor.close(), retention.close(), bookkeeper.close(), cluster.close(), listings.close()]);
      await Promise.all([services.close(), host.close(), folderWatch?.then((watcher) => watcher.close())]);
      database.close();
      waiters.wake();
    },
  };
}
