import { hasEnded } from '../../src/model/run/events.ts';
import type { RunSummary } from '../../src/model/run/summary.ts';

/**
 * Gives a function that takes a workflow's recent runs, newest first, and picks the one to show automatically, if any.
 */
export function runChooser(): (workflowId: string, runs: RunSummary[], showsOne: boolean) => RunSummary | undefined {
  // A file's id changes while it is typed in, so the runs that were seen are kept for each id.
  const seenRuns = new Map<string, Set<string>>();
  return (workflowId, runs, showsOne) => {
    const [known, newest] = [seenRuns.get(workflowId), runs[0]];
    seenRuns.set(workflowId, new Set(runs.map(({ runId }) => runId)));
    // Only the newest counts as new, since an old run enters the list when another is deleted.
    if (known) return newest && !known.has(newest.runId) ? newest : undefined;
    if (showsOne) return undefined;
    // A scheduled run was unattended, so it is probably what the canvas is opened for.
    return runs.find(({ status }) => !hasEnded(status)) ?? (newest?.source === 'schedule' ? newest : undefined);
  };
}
