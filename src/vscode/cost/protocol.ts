import type { CostQuery, CostReport } from '../../model/history/totals.ts';

export interface CostHost {
  /** Of all the window's folders together. */
  report(query: CostQuery): Promise<CostReport>;
  searchRuns(query: { search: string; workflowId?: string }): Promise<void>;
}

export interface CostPage {
  /** Runs have changed since the last report. */
  outdated(): void;
}
