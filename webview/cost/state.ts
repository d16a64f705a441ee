import { create } from 'zustand';
import { messageOf } from '../../src/model/errors.ts';
import { dayOf, lastDays, USUAL_DAYS } from '../../src/model/history/days.ts';
import type { CostReport, Figures } from '../../src/model/history/totals.ts';
import type { CostHost, CostPage } from '../../src/vscode/cost/protocol.ts';
import { connect } from '../connect.ts';

interface Choice {
  /** How far back. 0 is all time. */
  days: number;
  workflowId?: string;
}

interface CostState extends Choice {
  /** What the charts show, once the person has chosen. */
  figure?: keyof Figures;
  report?: CostReport;
  /** Every workflow that a report has named. */
  workflowIds: string[];
  error?: string;
}

export const useCost = create<CostState>(() => ({ days: USUAL_DAYS, workflowIds: [] }));

export const host = connect<CostHost, CostPage>({ outdated: () => void load() });

let latest = 0;

export async function load(choice?: Partial<Choice>): Promise<void> {
  useCost.setState({ ...choice });
  const { days, workflowId } = useCost.getState();
  const asked = ++latest;
  const answer = await host.report({ workflowId, ...(days && lastDays(days, dayOf(Date.now()))) }).catch(messageOf);
  if (asked !== latest) return;
  if (typeof answer === 'string') return useCost.setState({ error: answer, report: undefined });
  const named = [...useCost.getState().workflowIds, ...answer.workflows.map((row) => row.workflowId)];
  useCost.setState({ report: answer, error: undefined, workflowIds: [...new Set(named)].sort() });
}
