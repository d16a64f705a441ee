import { useState, type ReactNode } from 'react';
import { boxIdOfKey } from '../../../src/diagram/diagram.ts';
import { hasEnded, type StepStatus } from '../../../src/model/run/events.ts';
import type { StepView, TryView } from '../../../src/model/run/fold-run.ts';
import { labelOf, parentOf } from '../../../src/model/run/keys.ts';
import { formatUsage } from '../../../src/model/run/usage.ts';
import { hasSession } from '../../../src/views/has-session.ts';
import { planIn, workOf } from '../../../src/views/loop-view.ts';
import { callLabelOf, callTypeOf, gistOf } from '../../../src/views/phases.ts';
import { Button } from '../../controls.tsx';
import { host } from '../../host.ts';
import { Loop } from '../../loop/loop.tsx';
import { notify } from '../../store.ts';
import { boxHolding, pressingFirst, reveal, stepAt, viewsOf } from '../follow.ts';
import { InnerSteps } from '../inner-steps.tsx';
import { useRun } from '../run-store.ts';
import { durationOf, lookOf, StatusIcon, STATUSES } from '../status.tsx';
import { Log } from './log.tsx';
import { Outputs } from './outputs.tsx';

const LISTED_ITEMS = 500;
const TRY_STATUSES = { done: 'completed', failed: 'failed', aborted: 'cancelled', interrupted: 'cancelled' } as const;

const statusOf = ({ outcome }: TryView): StepStatus => (outcome ? TRY_STATUSES[outcome.status] : 'running');

function Verdict({ view }: { view: StepView }): ReactNode {
  const until = view.until !== undefined && `until ${new Date(view.until).toLocaleTimeString()}`;
  const given = view.detail?.pinned ? 'with a pinned output' : view.detail?.reused && 'in an earlier run, and reused';
  return (
    <p className="verdict">
      <StatusIcon status={lookOf(view)} />
      <strong>{STATUSES[lookOf(view)].label}</strong>
      <span className="muted">
        {[given || durationOf(view), until, formatUsage(view.usage)].filter(Boolean).join(' · ')}
      </span>
    </p>
  );
}

function Result({ runId, view }: { runId: string; view: StepView }): ReactNode {
  const [chosen, choose] = useState<number>();
  const index = chosen ?? view.tries.length - 1;
  const attempt = view.tries[index];
  const latest = index === view.tries.length - 1;
  const error = (latest && view.error) || (attempt?.outcome?.status === 'failed' && attempt.outcome.error.message);
  return (
    <>
      <Verdict view={view} />
      {view.tries.length > 1 && (
        <select aria-label="Try" value={index} onChange={({ target }) => choose(Number(target.value))}>
          {view.tries.map((each, at) => (
            <option key={at} value={at}>
              {[`Try ${at + 1} of ${view.tries.length}`, STATUSES[statusOf(each)].label, durationOf(each)]
                .filter(Boolean)
                .join(' · ')}
            </option>
          ))}
        </select>
      )}
      {hasSession(view) && (
        <div>
          <Button
            icon="comment-discussion"
            label="Open session"
            title="Show this agent's chat in OpenCode"
            onClick={() => void host.openSession(runId, latest ? view.key : attempt!.key).catch(notify)}
          />
        </div>
      )}
      {error && (
        <pre className="failure" aria-label="Error">
          {error}
        </pre>
      )}
      <Outputs runId={runId} view={view} hidden={!latest}>
        {attempt?.summary && (
          <section>
            <h3>
              {hasSession(view) || callTypeOf(view) === 'agent' || workOf(view)?.part === 'work'
                ? 'Prompt'
                : 'What ran'}
            </h3>
            <pre className="summary" tabIndex={0}>
              {attempt.summary}
            </pre>
          </section>
        )}
        {planIn(view) && <Loop view={view} />}
        <InnerSteps view={view} />
        {attempt && <Log key={attempt.key} runId={runId} attempt={attempt} />}
      </Outputs>
    </>
  );
}

export default function StepOutput({ runId, boxId }: { runId: string; boxId: string }): ReactNode {
  // Any item may be the one on show, so this follows the whole run.
  const { chosenKey, status, shown } = useRun();
  const chosen = chosenKey !== undefined && boxHolding(chosenKey) === boxId ? stepAt(chosenKey) : undefined;
  const view = chosen ?? shown.get(boxId);
  if (!view)
    return (
      <p className="muted">
        {status && hasEnded(status) ? 'This step did not run.' : 'This step has not started yet.'}
      </p>
    );
  const holder = boxIdOfKey(view.key) === boxId ? undefined : parentOf(view.key)?.key;
  const round = parentOf(view.key)?.round;
  const holderName = holder && (callLabelOf(stepAt(holder) ?? view) ?? labelOf(holder));
  const items = [...new Set([...pressingFirst(viewsOf(boxIdOfKey(view.key))).slice(0, LISTED_ITEMS), view])];
  return (
    <>
      {holder !== undefined && (
        <div className="trail">
          <Button look="icon" icon="arrow-left" label={`Back to ${holderName}`} onClick={() => reveal(holder)} />
          <strong>{callLabelOf(view) ?? view.id}</strong>
          <span className="muted">
            in {holderName}
            {round && `, round ${round}`}
          </span>
        </div>
      )}
      {items.length > 1 && (
        <select aria-label="Item" value={view.key} onChange={({ target }) => reveal(target.value)}>
          {items.map((item) => (
            <option key={item.key} value={item.key}>
              {[labelOf(item.key), STATUSES[lookOf(item)].label, gistOf(item)].filter(Boolean).join(' · ')}
            </option>
          ))}
        </select>
      )}
      <Result key={`${runId} ${view.key}`} runId={runId} view={view} />
    </>
  );
}
