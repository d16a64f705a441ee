import { useState, type KeyboardEvent, type ReactNode } from 'react';
import { count } from '../../src/model/format.ts';
import { dayOf, noonOf } from '../../src/model/history/days.ts';
import type { CostReport, Figures } from '../../src/model/history/totals.ts';
import { columnsOf, figureLooks, type Column } from '../../src/views/cost.ts';
import { host, useCost } from './state.ts';

const MOST_DATES = 7;

const isMonth = ({ period }: Column): boolean => period.length < '2030-01-31'.length;

function nameOf(column: Column): string {
  return isMonth(column)
    ? noonOf(`${column.period}-01`).toLocaleDateString(undefined, { month: 'short', year: 'numeric' })
    : noonOf(column.period).toLocaleDateString(undefined, { month: 'short', day: 'numeric' });
}

function describe(column: Column): string {
  const figures = [
    figureLooks.cost.format(column.cost),
    `${figureLooks.tokens.format(column.tokens)} tokens`,
    figureLooks.timeMs.format(column.timeMs),
    count(column.runs, 'run'),
    count(column.failures, 'failure'),
  ];
  return `${nameOf(column)}: ${figures.join(' · ')}`;
}

/** The chart is one stop for Tab, and these keys move within it. */
function onKeyDown({ key, target, currentTarget }: KeyboardEvent): void {
  const { previousElementSibling, nextElementSibling } = target as Element;
  const moves: Record<string, Element | null> = {
    ArrowLeft: previousElementSibling,
    ArrowRight: nextElementSibling,
    Home: currentTarget.firstElementChild,
    End: currentTarget.lastElementChild,
  };
  (moves[key] as HTMLElement | undefined)?.focus();
}

export function DayChart({ report, figure }: { report: CostReport; figure: keyof Figures }): ReactNode {
  const workflowId = useCost((state) => state.workflowId);
  const [pointed, point] = useState<string>();
  const columns = columnsOf(report, dayOf(Date.now()));
  const current = columns.find(({ period }) => period === pointed) ?? columns.at(-1)!;
  const most = Math.max(...columns.map((column) => column[figure]));
  const { heading, format } = figureLooks[figure];
  const title = `${heading} by ${isMonth(current) ? 'month' : 'day'}`;
  const namedEvery = Math.ceil(columns.length / MOST_DATES);
  return (
    <section className="days" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <p className="muted">{describe(current)}</p>
      </header>
      <div className="plot">
        <div className="scale muted" aria-hidden>
          <span>{most > 0 && format(most)}</span>
          <span>{format(0)}</span>
        </div>
        <div className="columns" role="toolbar" aria-label="Choose one to list its runs" onKeyDown={onKeyDown}>
          {columns.map((column) => (
            <button
              key={column.period}
              aria-label={describe(column)}
              title="List its runs"
              tabIndex={column === current ? 0 : -1}
              onFocus={() => point(column.period)}
              onPointerEnter={() => point(column.period)}
              onClick={() => void host.searchRuns({ search: column.period, workflowId })}
            >
              {column[figure] > 0 && <span className="bar" style={{ height: `${(100 * column[figure]) / most}%` }} />}
            </button>
          ))}
        </div>
        <div className="dates muted" aria-hidden>
          {columns.map((column, index) => (
            <span key={column.period}>
              {(index + 1) % namedEvery === columns.length % namedEvery && nameOf(column)}
            </span>
          ))}
        </div>
      </div>
    </section>
  );
}
