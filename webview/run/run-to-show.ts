import { hasEnded } from '../../src/model/run/events.ts';
import type { RunSummary } from '../../src/model/run/summary.ts';

/** Gives a function that is told a workflow's recent runs, newest first, and picks the one to show unasked, if any. */
export function runChooser(): (workflowId: string, runs: RunSummary[], showsOne: boolean) => RunSummary | undefined {
  // A file's id comes and goes while it is typed in, so each id has its own last look.
  const looks = new Map<string, Set<string>>();
  return (workflowId, runs, showsOne) => {
    const [known, newest] = [looks.get(workflowId), runs[0]];
    looks.set(workflowId, new Set(runs.map(({ runId }) => runId)));
    // Further down, an old run comes into the list when another is deleted.
    if (known) return newest && !known.has(newest.runId) ? newest : undefined;
    if (showsOne) return undefined;
    // Nobody saw a schedule's run happen, so it is what the canvas is opened for.
    return runs.find(({ status }) => !hasEnded(status)) ?? (newest?.source === 'schedule' ? newest : undefined);
  };
}
