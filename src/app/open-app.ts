import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { envFor } from '../effects/load.ts';
import { readLog, runFile } from '../effects/run-files.ts';
import { resolveInputs } from '../language/inputs.ts';
import { Database } from '../local/database.ts';
import { deleteRuns } from '../local/delete-runs.ts';
import { History, summaryOf, type RunRow } from '../local/history.ts';
import { Keyring } from '../local/keyring.ts';
import { Supervisor } from '../local/supervisor.ts';
import { BatonError } from '../model/errors.ts';
import { reportOf, type LogChunk, type RunReport } from '../model/run.ts';
import type { App } from './api.ts';
import { Catalog } from './catalog.ts';
import { Changes } from './changes.ts';
import { consentsIn } from './consents.ts';
import { createEffectHost } from './effect-host.ts';
import { checkReadiness } from './readiness.ts';
import type { Logger } from './logger.ts';
import { Retention } from './retention.ts';
import { cancelRun, isSettled, resumeRun } from './run-control.ts';
import { RunLog } from './run-log.ts';
import { RunViews } from './run-views.ts';
import { resolveSettings, settingRecords, type Settings } from './settings.ts';
import { Waiters } from './waiters.ts';
import { watchFolders } from './watch-folders.ts';

export interface AppOptions {
  /** The workspace's folder. */
  root: string;
  env?: Record<string, string | undefined>;
  settings?: Partial<Settings>;
  /** False lets the workspace be looked at, and nothing in it run. */
  trusted?: boolean;
  /** Take up this user's interrupted runs unasked, as a process that stays up should. */
  recover?: boolean;
  /** A definition in code runs when it is asked for by name, and never for a list. Otherwise it must be enabled. */
  namingIsConsent?: boolean;
  /** Hears what the runs that this process drives do. */
  logger?: Logger;
}

/** The database's calls block, and a face is promised rejections rather than throws. */
function promised<Arguments extends unknown[], Value>(
  work: (...values: Arguments) => Value,
): (...values: Arguments) => Promise<Value> {
  return (...values) => new Promise((done) => done(work(...values)));
}

/** Opens a workspace. It writes nothing there until a run starts. */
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
    loaded: () => changes.tell({ type: 'workflows' }),
  });
  const host = createEffectHost(root, env, settings, catalog);
  const database = new Database(resolve(root, settings.dbPath), host.dataDir);
  const history = new History(database);
  const views = new RunViews(history, settings.maxCompletedRuns);
  const [changes, waiters] = [new Changes(), new Waiters()];
  const warn = (message: string): void => changes.tell({ type: 'error', message });
  const log = (runId: string, key: string, from = 0): LogChunk =>
    readLog(runFile(host.dataDir, history.fullId(runId), key, 'log'), from);
  const runLog = options.logger && new RunLog({ logger: options.logger, history, readLog: log, warn });
  const remove = (rows: RunRow[]): Promise<void> =>
    deleteRuns(database, host.dataDir, rows).finally(() => changes.tell({ type: 'runs' }));
  const keepDays = settings.maxRunAge === settingRecords.maxRunAge.default ? undefined : settings.maxRunAge;
  const retention = new Retention({ history, keepDays, spares: [], remove, warn });
  const supervisor = new Supervisor({
    database,
    history,
    host,
    keyring: new Keyring(resolve(settings.home), settings.encryptionKey),
    changed(commit) {
      if (commit) runLog?.committed(commit);
      changes.tell({ type: 'runs' });
      if (!commit || commit.events.some(({ type }) => type === 'status' || type === 'ended'))
        waiters.wake(commit?.runId);
    },
    warn,
  });
  const parts = { history, views, supervisor };
  let trusted = options.trusted ?? true;
  let folderWatch: ReturnType<typeof watchFolders> | undefined;
  supervisor.recovers = trusted && options.recover === true;
  if (supervisor.recovers) retention.start();

  const requireTrust = (): void => {
    if (!trusted)
      throw new BatonError('untrusted', 'This workspace is not trusted, so Baton runs nothing in it. Trust it first.');
  };
  const report = (row: RunRow): RunReport => reportOf(history.record(row), views.state(row));

  return {
    workflows: () => catalog.entries(),
    check: (file, text) => catalog.check(file, text),
    definition: (name) => host.definition(name),
    enable: promised((file) => {
      requireTrust();
      catalog.modules.enable(file);
      changes.tell({ type: 'workflows' });
    }),
    saved: promised((file, before, after) => {
      if (!consents.has(file, before)) return;
      consents.give(file, after);
      changes.tell({ type: 'workflows' });
    }),

    async start({ workflow: name, source, ...given }) {
      requireTrust();
      const { workflow, file } = await catalog.get(name, true);
      const values = { inputs: resolveInputs(workflow, given), env: envFor(workflow, env) };
      await checkReadiness(workflow, host);
      const runId = await supervisor.start({
        workflow,
        file,
        source,
        timeout: settings.timeout || undefined,
        keepDays,
        ...values,
      });
      runLog?.started({ workflowId: workflow.id, runId }, source);
      retention.start();
      return runId;
    },
    async resume(runId, request = {}) {
      requireTrust();
      await resumeRun(parts, runId, request);
    },
    async cancel(runId) {
      requireTrust();
      await cancelRun(parts, runId);
    },
    async deleteRun(runId) {
      requireTrust();
      const row = history.row(runId);
      if (row.ended_at === null)
        throw new BatonError('run-active', `Run ${row.id} is still ${row.status}. Cancel it before you delete it.`);
      await remove([row]);
    },
    async settled(runId) {
      const release = supervisor.hold();
      try {
        let row = history.row(runId);
        for (; !isSettled(row); row = history.row(row.id)) await waiters.next(row.id);
        return report(row);
      } finally {
        release();
      }
    },

    runs: promised((query = {}) => history.list(query).map(summaryOf)),
    run: promised((runId) => history.record(history.row(runId))),
    isStranded: promised((runId) => supervisor.isOrphan(history.row(runId))),
    report: promised((runId) => report(history.row(runId))),
    batches: promised((runId, seq) => views.batches(history.row(runId), seq)),
    step: promised((runId, name) => views.step(history.row(runId), name)),
    log: promised(log),

    trust: promised(() => {
      trusted = true;
      supervisor.recovers = options.recover === true;
      if (supervisor.recovers) retention.start();
    }),
    watch(listener, { workflows = true } = {}) {
      if (workflows) folderWatch ??= watchFolders(catalog.folders, () => changes.tell({ type: 'workflows' }));
      return changes.watch(listener);
    },
    async close() {
      changes.close();
      catalog.modules.close();
      await Promise.all([supervisor.close(), retention.close()]);
      await Promise.all([host.close(), folderWatch?.then((watcher) => watcher.close())]);
      database.close();
      waiters.wake();
    },
  };
});
