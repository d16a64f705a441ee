import type { App } from '../../app/api.ts';
import { BatonError, offer } from '../../model/errors.ts';
import { count, formatDuration } from '../../model/format.ts';
import { dayOf, daysNamed, lastDays, USUAL_DAYS, type DayRange } from '../../model/history/days.ts';
import { figureNames, groupings, type CostReport, type Grouping } from '../../model/history/totals.ts';
import { formatUsage } from '../../model/run/usage.ts';
import { figureLooks, groupingHeadings, MOST_ROWS, namedRows } from '../../views/cost.ts';
import type { CommandContext, CommandResult } from '../command-context.ts';
import { oneLine, plain, styled, table } from '../output/text.ts';

export interface CostOptions {
  since?: string;
  until?: string;
  all?: boolean;
  by?: Grouping;
}

function rangeOf({ since, until, all }: CostOptions): DayRange {
  const today = dayOf(Date.now());
  function named(option: string, text: string): Required<DayRange> {
    const days = daysNamed(text, today);
    if (days) return days;
    throw new BatonError('bad-usage', `${option} needs a date, such as ${today}, ${today.slice(0, 7)} or yesterday.`);
  }
  if (all) return {};
  const to = until === undefined ? today : named('--until', until).to;
  const from = since === undefined ? lastDays(USUAL_DAYS, to).from : named('--since', since).from;
  if (from > to) throw new BatonError('bad-usage', `--since is ${from}, which is after the last day, ${to}.`);
  return { from, to };
}

function groupText(report: CostReport, by: Grouping, most: number): string {
  const rows = namedRows(report, by);
  if (rows.length === 0) return '';
  const shown = by === 'day' ? rows.slice(-most) : rows.slice(0, most);
  const columns = figureNames.map((name) => {
    const cells = [figureLooks[name].heading, ...shown.map((row) => figureLooks[name].format(row[name]))];
    const width = cells.reduce((widest, { length }) => Math.max(widest, length), 0);
    return cells.map((cell) => cell.padStart(width));
  });
  const lines = [groupingHeadings[by], ...shown.map(({ name }) => oneLine(name))].map((name, line) =>
    [name, ...columns.map((cells) => cells[line]!)].map((cell) => (line === 0 ? styled('bold', cell) : cell)),
  );
  const more = rows.length - shown.length;
  return table(lines) + (more > 0 ? styled('dim', `\nand ${more} more; --by ${by} lists them all`) : '');
}

function costText(report: CostReport, by: Grouping | undefined): string {
  const { from, to, total } = report;
  const period = from === undefined ? 'in all' : from === to ? `on ${from}` : `from ${from} to ${to}`;
  if (report.days.length === 0) return `Nothing was spent, and no run ended, ${period}.`;
  const sums = [
    formatUsage(total) || 'No tokens',
    `${formatDuration(total.timeMs)} of work`,
    `${count(total.runs, 'run')} and ${count(total.failures, 'failure')} ${period}`,
  ];
  const groups = by ? [groupText(report, by, Infinity)] : groupings.map((each) => groupText(report, each, MOST_ROWS));
  return [sums.join(', '), ...groups].filter(Boolean).join('\n\n');
}

/** A misspelt name must not read as a workflow that cost nothing. One that is gone is known by its totals. */
async function unknownText(app: App, workflowId: string): Promise<string | undefined> {
  const [listed, counted] = await Promise.all([app.workflows(), app.cost()]);
  const known = [...new Set([...listed.map(({ id }) => id), ...counted.workflows.map((row) => row.workflowId)])];
  if (known.includes(workflowId)) return undefined;
  return plain(`There is no workflow "${workflowId}", nor any record of one.${offer(workflowId, known)}`);
}

export async function cost(
  { app }: CommandContext,
  workflowId: string | undefined,
  options: CostOptions,
): Promise<CommandResult> {
  const report = await app.cost({ workflowId, ...rangeOf(options) });
  const note = workflowId !== undefined && report.days.length === 0 ? await unknownText(app, workflowId) : undefined;
  return { json: report, note, text: () => costText(report, options.by) };
}
