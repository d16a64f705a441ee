import { useEffect, useState, type ReactNode } from 'react';
import type { Findings as Found } from '../../../src/vscode/canvas/protocol.ts';
import { Icon } from '../../controls.tsx';
import { host } from '../../host.ts';
import { notify } from '../../store.ts';

/** What a step found in the code. The Problems panel has only its latest run's, and only until the window closes. */
export function Findings({ runId, stepKey }: { runId: string; stepKey: string }): ReactNode {
  const [found, setFound] = useState<Found>();
  useEffect(() => void host.findings(runId, stepKey).then(setFound, notify), [runId, stepKey]);
  if (!found?.total) return null;
  return (
    <section aria-label="Findings">
      <h3>Findings{found.total > found.first.length && ` (${found.first.length} of ${found.total})`}</h3>
      <ul className="pane rows findings">
        {found.first.map(({ severity, message, file, line }, index) => (
          <li key={index}>
            <button onClick={() => void host.openFinding(runId, stepKey, index).catch(notify)}>
              <Icon name={severity} label={severity} />
              <span className="name">
                {message}
                <span className="card-line">
                  {file}:{line}
                </span>
              </span>
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
