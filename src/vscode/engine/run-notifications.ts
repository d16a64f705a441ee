import * as vscode from 'vscode';
import { LRUCache } from 'lru-cache';
import { hasEnded } from '../../model/run/events.ts';
import type { RunSummary } from '../../model/run/summary.ts';
import type { Services } from '../services.ts';
import { reportError } from '../ui/report-error.ts';
import { Listing } from './listing.ts';
import type { Workspace } from './workspaces.ts';

const PAGE = 20;

export type RunListener = (workspace: Workspace, run: RunSummary) => Promise<void>;

/**
 * Tells of each run that ends, or comes to wait for a person, while the window is open, whichever process drives it.
 * A workspace's runs are told one at a time, in the order that they ended.
 */
export function followRuns({ workspaces, activeRuns, log }: Services, listeners: RunListener[]): vscode.Disposable {
  const openedAt = Date.now();
  const known = new WeakMap<Workspace, { newest?: RunSummary; open: string[] }>();
  const notified = new LRUCache<string, string>({ max: 5000 });

  async function startedAfter({ app }: Workspace, newest: RunSummary | undefined): Promise<RunSummary[]> {
    const isOld = (run: RunSummary): boolean => run.runId === newest?.runId || run.startedAt < openedAt;
    const runs: RunSummary[] = [];
    for (;;) {
      const page = await app.runs({ limit: PAGE, before: runs.at(-1)?.runId });
      const old = page.findIndex(isOld);
      runs.push(...(old < 0 ? page : page.slice(0, old)));
      if (old >= 0 || page.length < PAGE) return runs;
    }
  }

  async function look(workspace: Workspace): Promise<never[]> {
    const { newest, open = [] } = known.get(workspace) ?? {};
    const { items: active } = await activeRuns.of(workspace);
    const fresh = await startedAfter(workspace, newest);
    const listed = new Set([...active, ...fresh].map(({ runId }) => runId));
    // A run that was deleted meanwhile is skipped.
    const left = open.filter((id) => !listed.has(id)).map((id) => workspace.app.run(id).catch(() => []));
    const runs = [...active, ...fresh.toReversed(), ...(await Promise.all(left)).flat()];
    const going = new Set(runs.filter(({ status }) => !hasEnded(status)).map(({ runId }) => runId));
    known.set(workspace, { newest: fresh[0] ?? newest, open: [...going] });
    const timeOf = (run: RunSummary): number => run.endedAt ?? run.questions.at(-1)?.askedAt ?? run.startedAt;
    for (const run of runs.sort((one, other) => timeOf(one) - timeOf(other))) {
      const news = hasEnded(run.status) ? 'ended' : run.questions.map(({ key }) => key).join();
      if (!news || [news, 'ended'].includes(notified.get(run.runId) ?? '')) continue;
      notified.set(run.runId, news);
      for (const listener of listeners)
        await listener(workspace, run).catch((error: unknown) => reportError(log, error));
    }
    return [];
  }

  const looks = new Listing(workspaces, 'runs', look);
  looks.refresh();
  return vscode.Disposable.from(looks);
}
