import { useState, type ReactNode } from 'react';
import { figureNames, type CostReport, type Figures, type Grouping } from '../../src/model/history/totals.ts';
import { figureLooks, groupingHeadings, MOST_ROWS, namedRows } from '../../src/views/cost.ts';
import { Button } from '../controls.tsx';

interface BreakdownProps {
  report: CostReport;
  by: Grouping;
  figure: keyof Figures;
}

/** A table of every figure, in the order of the chosen one, which is also drawn as a bar. */
export function Breakdown({ report, by, figure }: BreakdownProps): ReactNode {
  const [whole, setWhole] = useState(false);
  const rows = namedRows(report, by).sort((one, other) => other[figure] - one[figure]);
  if (!rows[0]) return null;
  const most = rows[0][figure] || 1;
  return (
    <section className="breakdown" aria-label={`By ${by}`}>
      <h2>By {by}</h2>
      <table>
        <thead>
          <tr>
            <th scope="col">{groupingHeadings[by]}</th>
            {figureNames.map((name) => (
              <th key={name} scope="col" aria-sort={name === figure ? 'descending' : undefined}>
                {figureLooks[name].heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, whole ? undefined : MOST_ROWS).map((row) => (
            <tr key={row.name}>
              <th scope="row">
                {row.name}
                <span className="bar" style={{ width: `${(100 * row[figure]) / most}%` }} />
              </th>
              {figureNames.map((name) => (
                <td key={name} className={row[name] === 0 ? 'muted' : undefined}>
                  {figureLooks[name].format(row[name])}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > MOST_ROWS && (
        <Button label={whole ? 'Show fewer' : `Show all ${rows.length}`} onClick={() => setWhole(!whole)} />
      )}
    </section>
  );
}
