import type { Change } from '../../model/run/doubts.ts';
import type { Key } from '../../model/run/keys.ts';
import { shortId } from '../../model/run/summary.ts';
import { summaryOf, type RunRow } from '../../store/history.ts';
import type { Workspace } from '../workspace.ts';
import { RUNS_SEARCHED } from './replay-stored.ts';

/**
 * Finds a later run that ran the same step in the user's folder with other inputs. What the step left in files that git
 * ignores, such as a build, is then that run's.
 */
export function rivalFinder({ history, views }: Workspace['parts'], row: RunRow): (key: Key) => Change[] {
  const inputsOf = (run: RunRow): string => JSON.stringify(Object.entries(history.start(run).inputs).sort());
  const rivals = history
    .list({ workflowId: summaryOf(row).workflowId, limit: RUNS_SEARCHED })
    .filter((later) => later.n > row.n && !summaryOf(later).worktree && inputsOf(later) !== inputsOf(row))
    .map((later) => ({ name: shortId(later.id), steps: views.state(later).steps }));
  return (key) => {
    const rival = rivals.find(({ steps }) => {
      const step = steps.get(key);
      return step && step.status !== 'skipped' && !step.detail?.reused && !step.detail?.pinned;
    });
    return rival ? [{ kind: 'run', name: rival.name }] : [];
  };
}
