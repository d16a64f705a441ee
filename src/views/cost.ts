import { formatDuration } from '../model/format.ts';
import { addDays, lastDays, type Day } from '../model/history/days.ts';
import { addFigures, noFigures, type CostReport, type Figures, type Grouping } from '../model/history/totals.ts';
import { formatCost } from '../model/run/usage.ts';

/** Of each table, until more are asked for. */
export const MOST_ROWS = 10;
const [FEWEST_DAYS, MOST_DAYS] = [7, 120];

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

/** `period` is a day or a month, as a search names it. */
export type Column = Figures & { period: string };

/** A chart's columns: every day of the report, also those with nothing, or every month where days would be too many. */
export function columnsOf({ days, from, to }: CostReport, today: Day): Column[] {
  const ends = [lastDays(FEWEST_DAYS, today).from, today, ...days.map(({ day }) => day)].sort();
  const [first, last] = [from ?? ends[0]!, to ?? ends.at(-1)!];
  const byMonth = first < lastDays(MOST_DAYS, last).from;
  const periodOf = (day: Day): string => (byMonth ? day.slice(0, 7) : day);
  const columns = new Map<string, Column>();
  for (let day = first; day <= last; day = addDays(day, 1))
    columns.set(periodOf(day), { period: periodOf(day), ...noFigures() });
  for (const row of days) addFigures(columns.get(periodOf(row.day))!, row);
  return [...columns.values()];
}
