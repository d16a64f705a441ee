import { formatDuration } from '../model/format.ts';
import type { CostReport, Figures, Grouping } from '../model/history/totals.ts';
import { formatCost } from '../model/run/usage.ts';

const whole = (number: number): string => number.toLocaleString('en');

/** How each figure is headed and written, in the order of a table's columns. */
export const figureLooks: Record<keyof Figures, { heading: string; format: (value: number) => string }> = {
  cost: { heading: 'Cost', format: formatCost },
  tokens: { heading: 'Tokens', format: whole },
  timeMs: { heading: 'Time', format: formatDuration },
  runs: { heading: 'Runs', format: whole },
  failures: { heading: 'Failures', format: whole },
};

export const groupingHeadings: Record<Grouping, string> = {
  day: 'Day',
  workflow: 'Workflow',
  step: 'Step',
  model: 'Model',
};

export function namedRows(report: CostReport, by: Grouping): (Figures & { name: string })[] {
  switch (by) {
    case 'day':
      return report.days.map((row) => ({ ...row, name: row.day }));
    case 'workflow':
      return report.workflows.map((row) => ({ ...row, name: row.workflowId }));
    case 'step':
      return report.steps.map((row) => ({ ...row, name: `${row.workflowId} › ${row.step}` }));
    case 'model':
      return report.models.map((row) => ({ ...row, name: row.model }));
  }
}
