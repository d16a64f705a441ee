import type { RunSummary } from '../../model/run/summary.ts';

/** How far back the history is read, in pages, to get past runs that fold away. */
const MAX_PAGES = 10;

/** A row of the history, with the earlier runs that are folded away below it. */
export interface Folded {
  run: RunSummary;
  earlier: RunSummary[];
}

type Read = (page: { limit: number; before?: string }) => Promise<RunSummary[]>;

/** With auto-save on, a file trigger starts a run at each pause in typing. Only its latest gets a row of its own. */
export async function foldedHistory(read: Read, limit: number): Promise<{ rows: Folded[]; more: boolean }> {
  const rows: Folded[] = [];
  const latest = new Map<string, Folded>();
  let before: string | undefined;
  for (let page = 0; page < MAX_PAGES; page++) {
    const runs = await read({ limit: limit + 1, before });
    for (const run of runs) {
      const fold = run.source === 'file' && latest.get(run.workflowId);
      if (fold) fold.earlier.push(run);
      else if (rows.length === limit) return { rows, more: true };
      else {
        rows.push({ run, earlier: [] });
        if (run.source === 'file') latest.set(run.workflowId, rows.at(-1)!);
      }
    }
    if (runs.length <= limit) return { rows, more: false };
    before = runs.at(-1)!.runId;
  }
  return { rows, more: true };
}
