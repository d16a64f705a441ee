import { randomUUID } from 'node:crypto';
import type { EffectHost } from '../../effects/context.ts';
import type { Masker } from '../../effects/masker.ts';
import { runFolder } from '../../effects/run-files.ts';
import { BatonError } from '../../model/errors.ts';
import { isAside } from '../../model/run/keys.ts';
import type { RunState } from '../../model/run/fold-run.ts';
import { reportOf, servicesAmong, type RunReport, type RunSummary } from '../../model/run/summary.ts';
import { summaryOf, type RunRow } from '../../store/history.ts';
import { keptCredentials } from '../../store/run-file-secrets.ts';
import { openRun } from '../../store/stored-run.ts';
import { peekAt } from '../../views/output-page.ts';
import type { App } from '../api.ts';
import type { CheckpointMethods } from '../checkpoints/api.ts';
import { checkpointMethods } from '../checkpoints/methods.ts';
import type { RecordedRun } from '../checkpoints/recorded-run.ts';
import type { EndedRun } from '../kept-work/ended-run.ts';
import { promised } from '../promised.ts';
import type { Workspace } from '../workspace.ts';
import { cancelRun, resumeRun } from './control.ts';
import { hostWithFilesOf } from './host-of.ts';
import { standingAnswer } from './standing-answer.ts';
import { keptBranches, requireNoUnmergedWork } from './unmerged-work.ts';

type Names =
  | keyof CheckpointMethods
  | 'resume'
  | 'standingAnswer'
  | 'sinceAsked'
  | 'cancel'
  | 'say'
  | 'deleteRun'
  | 'settled'
  | 'runs'
  | 'cost'
  | 'run'
  | 'isStranded'
  | 'report'
  | 'services'
  | 'batches'
  | 'step'
  | 'peek'
  | 'peekInputs'
  | 'log'
  | 'artifacts'
  | 'changes'
  | 'versionText'
  | 'keptWork'
  | 'land'
  | 'discard'
  | 'agentOffer'
  | 'sessionCommand';

/** What can be asked of a run that exists. */
export function runMethods(workspace: Workspace): Pick<App, Names> {
  const { cluster, mirrors, host, history, views, supervisor, current, requireTrust, settled, remove, log, parts } =
    workspace;
  const stateOf = (row: RunRow): RunState =>
    row.ended_at === null ? workspace.services.current(row.id, views.state(row)) : views.state(row);
  const report = (row: RunRow): RunReport =>
    answerable(row, { ...reportOf(history.record(row), stateOf(row)), ...keptBy(row) });

  const isStranded = (row: RunRow): boolean => supervisor.isStranded(row) && !summaryOf(row).cluster;

  /** An agent's requests are lost with its process. */
  function answerable<Run extends Pick<RunSummary, 'questions'>>(row: RunRow, run: Run): Run {
    const left = run.questions.filter(({ key }) => !isAside(key));
    return left.length < run.questions.length && isStranded(row) ? { ...run, questions: left } : run;
  }

  function maskerOf(row: RunRow): Masker {
    const { masker } = openRun(parts, row).vault;
    // A reused step's diff is an earlier run's, which may have had other credentials.
    for (let id: string | undefined = row.id, each; id && (each = history.find(id)); id = summaryOf(each).rerunOf)
      masker.add(keptCredentials(parts.keyring, runFolder(host.dataDir, id)));
    return masker;
  }
  const hostOf = (row: RunRow): EffectHost => hostWithFilesOf(workspace, row);
  const recorded = (row: RunRow): RecordedRun => ({ host: hostOf(row), history, views, row });

  function keptBy(row: RunRow): Pick<RunSummary, 'kept'> {
    try {
      const kept = row.ended_at === null ? [] : keptBranches(hostOf(row), row.id);
      return kept.length > 0 ? { kept } : {};
    } catch (error) {
      // A run on Temporal may have its files on another machine.
      if (error instanceof BatonError) return {};
      throw error;
    }
  }

  async function endedRun(runId: string): Promise<EndedRun> {
    requireTrust();
    const row = await current(runId);
    return (await import('../kept-work/ended-run.ts')).endedRun(workspace, hostOf(row), row);
  }

  /** The write to the database tells other processes. */
  async function announced<Result>(work: Promise<Result>): Promise<Result> {
    try {
      return await work;
    } finally {
      await workspace.store.set('worktrees/news', randomUUID());
      workspace.changes.tell({ type: 'runs' });
    }
  }

  return {
    ...checkpointMethods(workspace, recorded, maskerOf, announced),
    async resume(runId, request = {}) {
      requireTrust();
      await resumeRun(parts, (await current(runId)).id, request);
    },
    standingAnswer: promised((runId, step) => standingAnswer(parts, history.row(runId), step)),
    async sinceAsked(runId, key) {
      const row = history.row(runId);
      const question = views.state(row).questions.get(key);
      // An agent that asks is still at work, so the changes would be its own.
      if (!question || isAside(key) || !workspace.isTrusted()) return { files: [], count: 0 };
      return (await import('./since-asked.ts')).sinceAsked(host, summaryOf(row), question.askedAt);
    },
    async cancel(runId) {
      requireTrust();
      const row = history.find(runId) ?? (await current(runId));
      await cancelRun(parts, row.id);
      if (summaryOf(row).cluster && row.status !== 'pending' && !parts.locked.has(row))
        await cluster.confirmCancel(row.id);
    },
    async say(runId, text, step) {
      requireTrust();
      return (await import('./say.ts')).say(workspace, await current(runId), text, step);
    },
    async deleteRun(runId) {
      requireTrust();
      let row = await current(runId);
      if (row.ended_at === null && row.owner === null && parts.locked.has(row)) {
        await cancelRun(parts, row.id);
        row = history.row(row.id);
      }
      if (row.ended_at === null)
        throw new BatonError('run-active', `Run ${row.id} is still ${row.status}. Cancel it before you delete it.`);
      await requireNoUnmergedWork(host, row.id);
      await remove([row]);
    },
    async settled(runId) {
      await mirrors.catchUp(runId);
      return views.tracking(history.fullId(runId), async () => report(await settled(runId)));
    },

    async runs(query = {}) {
      await mirrors.catchUp();
      const rows = query.search?.trim() ? await workspace.bookkeeper.search(query) : history.list(query);
      return rows.map((row) =>
        Object.assign(
          answerable(row, history.summary(row)),
          isStranded(row) && { stranded: true },
          query.kept && keptBy(row),
        ),
      );
    },
    async cost(query = {}) {
      await mirrors.catchUp();
      return (await workspace.bookkeeper.ledger()).report(query);
    },
    async run(runId) {
      const row = await current(runId);
      return answerable(row, { ...history.record(row), ...keptBy(row) });
    },
    isStranded: async (runId) => isStranded(await current(runId)),
    report: async (runId) => report(await current(runId)),
    services: async (runId) => servicesAmong(stateOf(await current(runId)).steps.values()),
    batches: promised((runId, seq) => views.batches(history.row(runId), seq)),
    step: promised((runId, name) => views.step(history.row(runId), name)),
    peek: promised((runId, name, path, from) => views.peek(history.row(runId), name, path, from)),
    peekInputs: promised((runId, path, from) => peekAt(history.inputs(history.row(runId)), path, from)),
    log: promised(log),

    async artifacts(runId) {
      const row = history.row(runId);
      return (await import('./artifacts.ts')).artifactsOf(hostOf(row).home, summaryOf(row));
    },
    async changes(runId, { diff = false } = {}) {
      requireTrust();
      const row = history.row(runId);
      const { runChanges, withoutSecrets } = await import('./changes.ts');
      const changes = await runChanges(hostOf(row), summaryOf(row), views.state(row), diff);
      return withoutSecrets(changes, maskerOf(row));
    },
    async versionText(runId, version, binary) {
      requireTrust();
      const row = history.row(runId);
      const { maskFileText, versionText } = await import('./changes.ts');
      return maskFileText(await versionText(recorded(row), version, binary), maskerOf(row));
    },

    async keptWork(runId) {
      const { survey, describe } = await import('../kept-work/survey.ts');
      const run = await endedRun(runId);
      return describe(run, await survey(run));
    },
    async land(runId, request = {}) {
      const { landRun } = await import('../kept-work/land.ts');
      return announced(landRun(await endedRun(runId), request));
    },
    async discard(runId, request = {}) {
      const { discardRun } = await import('../kept-work/discard.ts');
      return announced(discardRun(await endedRun(runId), request));
    },

    async agentOffer() {
      requireTrust();
      return (await import('../../effects/agent/backend.ts')).openCodeOf(host).offer();
    },
    async sessionCommand(runId, name) {
      requireTrust();
      return (await import('./session-command.ts')).sessionCommand(host, views.step(history.row(runId), name), name);
    },
  };
}
