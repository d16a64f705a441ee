import type { ReactNode } from 'react';
import { figureNames, type CostReport } from '../../src/model/history/totals.ts';
import { figureLooks } from '../../src/views/cost.ts';
import { Button, Icon } from '../controls.tsx';
import { Breakdown } from './breakdown.tsx';
import { DayChart } from './day-chart.tsx';
import { load, useCost } from './state.ts';

const PERIODS = [7, 30, 90, 0];

function Charts({ report }: { report: CostReport }): ReactNode {
  const { total } = report;
  // Workflows with no agents, and models with no prices, would open on an empty chart.
  const figure = useCost((state) => state.figure) ?? figureNames.find((name) => total[name] > 0) ?? 'runs';
  return (
    <div className="charts" data-figure={figure}>
      <fieldset className="totals" aria-label="What the charts show">
        {figureNames.map((name) => (
          <label key={name} data-figure={name}>
            <input
              type="radio"
              name="figure"
              checked={name === figure}
              onChange={() => useCost.setState({ figure: name })}
            />
            <span className="muted">{figureLooks[name].heading}</span>{' '}
            <strong>{figureLooks[name].format(total[name])}</strong>
          </label>
        ))}
      </fieldset>
      <DayChart report={report} figure={figure} />
      {(['workflow', 'step', 'model'] as const).map((by) => (
        <Breakdown key={by} report={report} by={by} figure={figure} />
      ))}
    </div>
  );
}

function Body(): ReactNode {
  const { report, error, days } = useCost();
  if (error)
    return (
      <div className="note" role="alert">
        <Icon name="error" />
        <p>The totals cannot be read. {error}</p>
        <Button label="Try Again" onClick={load} />
      </div>
    );
  if (!report)
    return (
      <p className="empty" role="status">
        <Icon name="loading codicon-modifier-spin" />
        Adding up the runs…
      </p>
    );
  if (report.days.length > 0) return <Charts report={report} />;
  return (
    <div className="empty">
      <Icon name="graph" />
      <h2>{days ? `Nothing in the last ${days} days` : 'Nothing has run yet'}</h2>
      <p>A run is counted here when it ends, and its agents as they spend.</p>
    </div>
  );
}

export function Cost(): ReactNode {
  const { days, workflowId, workflowIds, report, error } = useCost();
  return (
    <main aria-busy={!report && !error}>
      <header className="top">
        <div>
          <h1>Cost</h1>
          <p className="muted">What runs have spent and how they ended, also those that have been deleted.</p>
        </div>
        <span className="filters">
          <select
            aria-label="Workflow"
            value={workflowId ?? ''}
            onChange={({ target }) => void load({ workflowId: target.value || undefined })}
          >
            <option value="">All workflows</option>
            {workflowIds.map((id) => (
              <option key={id}>{id}</option>
            ))}
          </select>
          <select aria-label="Period" value={days} onChange={({ target }) => void load({ days: Number(target.value) })}>
            {PERIODS.map((period) => (
              <option key={period} value={period}>
                {period ? `Last ${period} days` : 'All time'}
              </option>
            ))}
          </select>
        </span>
      </header>
      <Body />
    </main>
  );
}
