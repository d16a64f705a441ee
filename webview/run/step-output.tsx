import type { ReactNode } from 'react';
import { hasEnded } from '../../src/model/events.ts';
import type { StepView } from '../../src/model/fold-run.ts';
import { hasSession } from '../../src/model/has-session.ts';
import { labelOf } from '../../src/model/keys.ts';
import { formatUsage } from '../../src/model/usage.ts';
import { Button } from '../controls.tsx';
import { host } from '../host.ts';
import { notify } from '../store.ts';
import { useRun, useStepView, viewsOf } from './follow.ts';
import { Log } from './log.tsx';
import { Outputs, preview } from './outputs.tsx';
import { durationOf, StatusIcon, STATUSES } from './status.tsx';

function Result({ runId, view }: { runId: string; view: StepView }): ReactNode {
  const attempt = view.tries.at(-1);
  const tries = view.tries.length > 1 && `try ${view.tries.length}`;
  const until = view.until !== undefined && `until ${new Date(view.until).toLocaleTimeString()}`;
  return (
    <>
      <p className="verdict">
        <StatusIcon status={view.status} />
        <strong>{STATUSES[view.status].label}</strong>
        <span className="muted">
          {[durationOf(view), tries, until, formatUsage(view.usage)].filter(Boolean).join(' · ')}
        </span>
      </p>
      {hasSession(view) && (
        <div>
          <Button
            icon="comment-discussion"
            label="Open session"
            title="Show this agent's chat in OpenCode"
            onClick={() => void host.openSession(runId, view.key).catch(notify)}
          />
        </div>
      )}
      {view.error && (
        <pre className="failure" aria-label="Error">
          {view.error}
        </pre>
      )}
      {attempt?.summary && (
        <section>
          <h3>What ran</h3>
          <pre className="summary">{preview(attempt.summary)}</pre>
        </section>
      )}
      {attempt && <Log key={attempt.key} runId={runId} attempt={attempt} />}
      {hasEnded(view.status) && <Outputs runId={runId} stepKey={view.key} />}
    </>
  );
}

export function StepOutput({ runId, boxId }: { runId: string; boxId: string }): ReactNode {
  // Any item may be the one on show, so this follows the whole run.
  const { chosenKey, status } = useRun();
  const shown = useStepView(boxId);
  const views = viewsOf(boxId);
  const view = views.find(({ key }) => key === chosenKey) ?? shown;
  if (!view)
    return (
      <p className="muted">
        {status && hasEnded(status) ? 'This step did not run.' : 'This step has not started yet.'}
      </p>
    );
  return (
    <>
      {views.length > 1 && (
        <select
          aria-label="Item"
          value={view.key}
          onChange={(event) => useRun.setState({ chosenKey: event.target.value })}
        >
          {views.map((item) => (
            <option key={item.key} value={item.key}>
              {labelOf(item.key)} · {STATUSES[item.status].label}
            </option>
          ))}
        </select>
      )}
      <Result key={`${runId} ${view.key}`} runId={runId} view={view} />
    </>
  );
}
