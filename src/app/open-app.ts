import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { envFor } from '../effects/load.ts';
import { readLog, runFile } from '../effects/run-files.ts';
import { resolveInputs } from '../language/inputs.ts';
import { Database } from '../local/database.ts';
import { deleteRuns } from '../local/delete-runs.ts';
import { History, summaryOf, type RunRow } from '../local/history.ts';
import { Hosts } from '../local/hosts.ts';
import { Keyring } from '../local/keyring.ts';
import { Store } from '../local/store.ts';
import { Supervisor, type StartOrder } from '../local/supervisor.ts';
import { BatonError } from '../model/errors.ts';
import { reportOf, type LogChunk, type RunReport } from '../model/run.ts';
import { archiveOf } from '../triggers/firing.ts';
import type { App } from './api.ts';
import { Catalog } from './catalog.ts';
import { Changes } from './changes.ts';
import { ClusterRuns } from './cluster-runs.ts';
import { consentsIn } from './consents.ts';
import { createEffectHost } from './effect-host.ts';
import { keepScript, scriptLimitsOf } from './kept-scripts.ts';
import { requireNoUnmergedWork, unmergedWork } from './kept-work.ts';
import { checkPins, livePins, pinsOf, setPin } from './pins.ts';
import { newsIn } from './playbook-state.ts';
import { playbookMethods } from './playbooks.ts';
import type * as Reruns from './reruns.ts';
import type { Order } from './reruns.ts';
import { checkReadiness } from './readiness.ts';
import type { Logger } from './logger.ts';
import { loopFolder } from './loop-files.ts';
import { LoopStates } from './loop-states.ts';
import { Retention } from './retention.ts';
import { reviewOf } from './reviewable.ts';
import { cancelRun, isSettled, resumeRun, stopLoops } from './run-control.ts';
import { RunLog } from './run-log.ts';
import { RunViews } from './run-views.ts';
import { resolveSettings, settingRecords, type Settings } from './settings.ts';
import { TriggerControl } from './trigger-control.ts';
import { Waiters } from './waiters.ts';
import { watchFolders } from './watch-folders.ts';

export interface AppOptions {
  /** The workspace's folder. */
  root: string;
  env?: Record<string, string | undefined>;
  settings?: Partial<Settings>;
  /** False lets the workspace be looked at, and nothing in it run. */
  trusted?: boolean;
  /** Take up this user's interrupted runs unasked, and fire triggers, as a process that stays up should. */
  recover?: boolean;
  /** A definition in code runs when it is asked for by name, and never for a list. Otherwise it must be enabled. */
  namingIsConsent?: boolean;
  /** Hears what the runs that this process drives do. */
  logger?: Logger;
}

const reruns = (): Promise<typeof Reruns> => import('./reruns.ts');

/** The database's calls block, and a face is promised rejections rather than throws. */
function promised<Arguments extends unknown[], Value>(
  work: (...values: Arguments) => Value,
): (...values: Arguments) => Promise<Value> {
  return (...values) => new Promise((done) => done(work(...values)));
}

/** Opens a workspace. It writes nothing there until a run starts or a script is kept. */
export const openApp = promised((options: AppOptions): App => {
  const root = realpathSync(options.root);
  const env = { ...(options.env ?? process.env) };
  const settings = resolveSettings(env, options.settings);
  const consents = consentsIn(resolve(settings.home));
  const catalog: Catalog = new Catalog(settings.dirs, {
    root: options.root,
    env,
    consents,
    policy: () => (!trusted ? 'never' : options.namingIsConsent ? 'named' : 'enabled'),
    loaded: () => workflowsChanged(),
  });
  const host = createEffectHost(root, env, settings, catalog);
  const database = new Database(resolve(root, settings.dbPath), host.dataDir);
  const history = new History(database);
  const views = new RunViews(history, settings.maxCompletedRuns);
  const [changes, waiters] = [new Changes(), new Waiters()];
  const warn = (message: string): void => changes.tell({ type: 'error', message });
  const dataDirOf = (row: RunRow): string => (summaryOf(row).cluster ? cluster.store : host.dataDir);
  const log = (runId: string, key: string, from = 0): LogChunk =>
    readLog(runFile(dataDirOf(history.row(runId)), history.fullId(runId), key, 'log'), from);
  const runLog = options.logger && new RunLog({ logger: options.logger, history, readLog: log, warn });
  const remove = (rows: RunRow[]): Promise<void> =>
    deleteRuns(database, host, rows).finally(() => changes.tell({ type: 'runs' }));
  const keepDays = settings.maxRunAge === settingRecords.maxRunAge.default ? undefined : settings.maxRunAge;
  const spares = [
    (row: RunRow): boolean => isArchived(row.workflow_id),
    async ({ id }: RunRow): Promise<boolean> => (await unmergedWork(host, id)).length > 0,
  ];
  const retention = new Retention({ history, keepDays, spares, remove, warn });
  const keyring = new Keyring(resolve(settings.home), settings.encryptionKey);
  const [hosts, store] = [new Hosts(database), new Store(database)];
  const isArchived = (id: string): boolean => store.get(archiveOf(id)) === true;
  const hasNews = newsIn(store);
  const cluster = new ClusterRuns({ root, env, settings, keyring, warn });
  const supervisor = new Supervisor({
    follow: (...given) => cluster.follow(...given),
    database,
    history,
    hosts,
    host,
    keyring,
    changed(commit) {
      if (commit) for (const hearer of [runLog, loopStates]) hearer?.committed(commit);
      else hearNews();
      changes.tell({ type: 'runs' });
      if (!commit || commit.events.some(({ type }) => type === 'status' || type === 'ended'))
        waiters.wake(commit?.runId);
    },
    warn,
  });
  const parts = { history, views, supervisor, catalog, definition: (id: string) => host.definition(id) };
  const loopStates: LoopStates = new LoopStates({ ...parts, root, store, settled, warn });
  let trusted = options.trusted ?? true;
  let folderWatch: ReturnType<typeof watchFolders> | undefined;

  const requireTrust = (): void => {
    if (!trusted)
      throw new BatonError('untrusted', 'This workspace is not trusted, so Baton runs nothing in it. Trust it first.');
  };
  const report = (row: RunRow): RunReport => reportOf(history.record(row), views.state(row));

  const valuesFor = (
    { workflow, inputs }: Order,
    typed?: Record<string, string>,
  ): Pick<StartOrder, 'inputs' | 'env'> => ({
    inputs: resolveInputs(workflow, { inputs, typed }),
    env: envFor(workflow, env),
  });

  async function start(order: Order, typed?: Record<string, string>): Promise<string | undefined> {
    const { workflow, source } = order;
    if (isArchived(workflow.id))
      throw new BatonError(
        'archived',
        `"${workflow.id}" is archived. Bring it back with "baton unarchive ${workflow.id}".`,
      );
    const values = valuesFor(order, typed);
    const target = await cluster.target();
    if (!target) await checkReadiness(workflow, host);
    const review = await reviewOf(order, host);
    const runId = await supervisor.start({
      ...order,
      ...values,
      ...review,
      about: { ...order.about, ...review.about, cluster: target },
      timeout: settings.timeout || undefined,
      widths: { readers: settings.maxReaders, writers: settings.maxWriters, tools: settings.maxMcpCalls },
      keepDays,
    });
    if (runId) runLog?.started({ workflowId: workflow.id, runId }, source);
    retention.start();
    return runId;
  }

  async function staged(workflow: Order['workflow'], given: object): Promise<Order['inputs']> {
    const names = Object.entries(workflow.inputs).flatMap(([name, { from }]) =>
      from === 'stagedDiff' && !Object.hasOwn(given, name) ? name : [],
    );
    return names.length === 0
      ? {}
      : (await import('./staged-diff.ts')).stagedInputs({ dir: root, env }, workflow, names);
  }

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

  const triggers = new TriggerControl({
    ...{ root, openedAs: options.root, env, settings, catalog, history, hosts, store, keyring, start, settled, warn },
    generated: [host.dataDir, loopFolder(root), ...['', '-wal', '-shm'].map((ending) => database.file + ending)],
    cancel: (runId) => cancelRun(parts, runId),
    fires: () => supervisor.recovers,
    changed: () => changes.tell({ type: 'workflows' }),
  });

  function workflowsChanged(): void {
    changes.tell({ type: 'workflows' });
    if (supervisor.recovers) void triggers.dispatcher.refresh();
  }

  function hearNews(): void {
    if (!hasNews()) return;
    changes.tell({ type: 'drafts' });
    workflowsChanged();
  }

  function stayUp(): void {
    supervisor.recovers = trusted && options.recover === true;
    if (!supervisor.recovers) return;
    retention.start();
    folderWatch ??= watchFolders(catalog.folders, workflowsChanged);
    void triggers.dispatcher.refresh();
  }
  stayUp();

  return {
    loops: async () => Promise.all((await catalog.loops()).map((found) => triggers.entryOf(found))),
    ...playbookMethods({
      host,
      settings,
      catalog,
      consents,
      store,
      history,
      views,
      triggers,
      requireTrust,
      changed: hearNews,
    }),
    workflows: async () =>
      Promise.all((await catalog.all()).filter(({ id }) => !isArchived(id)).map((found) => triggers.entryOf(found))),
    check: async (file, text) => triggers.entryOf(await catalog.check(file, text)),
    definition: async (name) => (await catalog.get(name)).workflow,
    async enable(file) {
      requireTrust();
      catalog.enable(file);
      await triggers.dispatcher.announce();
    },
    async saved(file, before, after) {
      if (!consents.has(file, before)) return;
      consents.give(file, after);
      await triggers.dispatcher.announce();
    },

    keepScript: promised((text) => {
      requireTrust();
      return keepScript(host.dataDir, text);
    }),
    scriptLimits: promised(() => scriptLimitsOf(settings)),

    fileSaved: (file) => triggers.saved(file),
    async pause(name, paused) {
      requireTrust();
      await triggers.pause(name, paused);
    },
    async webhook(name, { regenerate = false } = {}) {
      requireTrust();
      return triggers.webhook(name, regenerate);
    },
    firesTriggers: () => triggers.dispatcher.refresh().then(() => triggers.dispatcher.leads),

    async stagedDiff() {
      requireTrust();
      return (await import('./staged-diff.ts')).stagedDiff({ dir: root, env });
    },
    async start({ workflow: name, source, inputs: given = {}, typed, pinned: pins }) {
      requireTrust();
      const found = await catalog.get(name, true);
      const pinned = await checkPins(found.workflow, parts.definition, pins);
      const inputs = { ...(await staged(found.workflow, { ...given, ...typed })), ...given };
      return (await start(
        { ...found, source, inputs, presets: pinned && { pinned }, about: { pinned: pinned && true } },
        typed,
      ))!;
    },
    async rerun(runId, request) {
      requireTrust();
      return (await start(await (await reruns()).rerunOrder(parts, runId, request), request.typed))!;
    },
    async planRerun(runId, request) {
      const { rerunOrder, planOf } = await reruns();
      const order = await rerunOrder(parts, runId, request);
      return planOf(parts, { ...order, ...valuesFor(order, request.typed), runId: '', startedAt: '' }, env);
    },
    async tryStep(request) {
      requireTrust();
      return (await start(await (await reruns()).trialOrder(parts, request), request.typed))!;
    },
    pins: promised((workflowId) => pinsOf(store, workflowId)),
    async livePins(name) {
      const { workflow } = await catalog.get(name, true);
      return livePins(workflow, parts.definition, pinsOf(store, workflow.id));
    },
    async pin(workflowId, step, output) {
      await setPin(store, workflowId, step, output);
      changes.tell({ type: 'workflows' });
    },
    async resume(runId, request = {}) {
      requireTrust();
      await resumeRun(parts, runId, request);
    },
    async cancel(runId) {
      requireTrust();
      await cancelRun(parts, runId);
    },
    async stopLoop(runId) {
      requireTrust();
      await stopLoops(parts, runId);
    },
    loopStatuses: promised((loopId) => loopStates.list(loopId)),
    loopStatus: promised((name) => loopStates.find(name)),
    loopDocument: promised((name) => {
      requireTrust();
      return loopStates.document(name);
    }),
    async resetLoop(name) {
      requireTrust();
      return loopStates.reset(name);
    },
    async deleteRun(runId) {
      requireTrust();
      const row = history.row(runId);
      if (row.ended_at === null)
        throw new BatonError('run-active', `Run ${row.id} is still ${row.status}. Cancel it before you delete it.`);
      await requireNoUnmergedWork(host, row.id);
      await remove([row]);
    },
    settled: async (runId) => report(await settled(runId)),

    runs: promised((query = {}) => history.list(query).map(summaryOf)),
    run: promised((runId) => history.record(history.row(runId))),
    isStranded: promised((runId) => supervisor.isOrphan(history.row(runId))),
    report: promised((runId) => report(history.row(runId))),
    batches: promised((runId, seq) => views.batches(history.row(runId), seq)),
    step: promised((runId, name) => views.step(history.row(runId), name)),
    peek: promised((runId, name, path, from) => views.peek(history.row(runId), name, path, from)),
    log: promised(log),

    async changes(runId, { diff = false } = {}) {
      requireTrust();
      const row = history.row(runId);
      return (await import('./run-changes.ts')).runChanges(host, summaryOf(row), views.state(row), diff);
    },
    async versionText(runId, version, binary) {
      requireTrust();
      return (await import('./run-changes.ts')).versionText(host, history.row(runId).id, version, binary);
    },

    async agentOffer() {
      requireTrust();
      return (await import('../effects/agent-service.ts')).openCodeOf(host).offer();
    },
    async sessionCommand(runId, name) {
      requireTrust();
      return (await import('./session-command.ts')).sessionCommand(host, views.step(history.row(runId), name), name);
    },

    trust: promised(() => {
      trusted = true;
      stayUp();
    }),
    watch(listener, { workflows = true } = {}) {
      if (workflows) folderWatch ??= watchFolders(catalog.folders, workflowsChanged);
      return changes.watch(listener);
    },
    async close() {
      changes.close();
      catalog.modules.close();
      await triggers.close();
      await Promise.all([supervisor.close(), retention.close()]);
      await Promise.all([host.close(), cluster.close(), folderWatch?.then((watcher) => watcher.close())]);
      database.close();
      waiters.wake();
    },
  };
});
