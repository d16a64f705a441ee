import { useState, type ReactNode } from 'react';
import { boxIdOfKey } from '../../../src/diagram/diagram.ts';
import { hasEnded } from '../../../src/model/run/events.ts';
import type { StepView } from '../../../src/model/run/fold-run.ts';
import { labelOf, parentOf } from '../../../src/model/run/keys.ts';
import { formatUsage } from '../../../src/model/run/usage.ts';
import { bodyOf } from '../../../src/model/steps/registry.ts';
import { hasSession } from '../../../src/views/has-session.ts';
import { durationOf, summaryLineOf, statusOfTry, statusWords, titleOf } from '../../../src/views/labels.ts';
import { loopPlanOf, phaseOf } from '../../../src/views/loop-view.ts';
import { heldWords } from '../../../src/views/waiting-words.ts';
import { Button } from '../../controls.tsx';
import { host } from '../../host.ts';
import { titleOf as titleOfField } from '../../inspector/field-text.ts';
import { Loop } from '../../loop/loop.tsx';
import { notify, useCanvas } from '../../store.ts';
import { boxContaining, pressingFirst, reveal, runTree, shownStatus, viewsOf } from '../follow.ts';
import { FailuresOfRounds, InnerSteps } from '../inner-steps.tsx';
import { useRun } from '../run-store.ts';
import { Address, hasAddress, ServiceTag } from '../service-line.tsx';
import { Failures, Shortfall, StatusIcon, WentOn } from '../status.tsx';
import { ChangedFiles } from './changed-files.tsx';
import { Log } from './log.tsx';
import { Outputs } from './outputs.tsx';
import { SteerBox } from './steer-box.tsx';

const LISTED_ITEMS = 500;

function Verdict({ view }: { view: StepView }): ReactNode {
  const until = view.until !== undefined && !view.held && `until ${new Date(view.until).toLocaleTimeString()}`;
  const service = view.detail?.service;
  const given = view.detail?.pinned ? 'with a pinned output' : view.detail?.reused && 'in an earlier run, and reused';
  return (
    <p className="verdict">
      <StatusIcon status={shownStatus(view)} />
      <strong>{heldWords(view) ?? statusWords[shownStatus(view)]}</strong>
      {view.tolerated && <WentOn />}
      <Shortfall view={view} />
      <Failures failures={view.failures} />
      {service && <ServiceTag service={service} />}
      {hasAddress(service) && <Address service={service} />}
      <span className="muted">
        {[given || (view.status !== 'skipped' && durationOf(view)), until, formatUsage(runTree().usageOf(view.key))]
          .filter(Boolean)
          .join(' · ')}
      </span>
    </p>
  );
}

export function Result({ runId, view }: { runId: string; view: StepView }): ReactNode {
  const [chosen, choose] = useState<number>();
  const index = chosen ?? view.tries.length - 1;
  const attempt = view.tries[index];
  const latest = index === view.tries.length - 1;
  const error =
    (latest && (view.error ?? view.detail?.service?.error)) ||
    (attempt?.outcome?.status === 'failed' && attempt.outcome.error.message);
  return (
    <>
      <Verdict view={view} />
      {view.reason && (
        <pre className="summary" aria-label="Why it was skipped" tabIndex={0}>
          {view.reason}
        </pre>
      )}
      {view.tries.length > 1 && (
        <select aria-label="Try" value={index} onChange={({ target }) => choose(Number(target.value))}>
          {view.tries.map((each, at) => (
            <option key={at} value={at}>
              {[`Try ${at + 1} of ${view.tries.length}`, statusWords[statusOfTry(view, each)], durationOf(each)]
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
      {latest && <SteerBox runId={runId} view={view} />}
      {error && (
        <pre className="failure" aria-label="Error">
          {error}
        </pre>
      )}
      <ChangedFiles runId={runId} view={view} index={index} />
      <Outputs runId={runId} view={view} hidden={!latest}>
        {attempt?.summary && (
          <section>
            <h3>
              {hasSession(view) || view.detail?.call?.type === 'agent' || phaseOf(view)?.part === 'work'
                ? 'Prompt'
                : 'What ran'}
            </h3>
            <pre className="summary" tabIndex={0}>
              {attempt.summary}
            </pre>
          </section>
        )}
        {loopPlanOf(view) && <Loop view={view} />}
        <InnerSteps view={view} />
        <FailuresOfRounds view={view} />
        {attempt && (
          <Log
            key={attempt.key}
            runId={runId}
            attempt={attempt}
            serves={latest && view.detail?.service?.status === 'serving'}
          />
        )}
      </Outputs>
    </>
  );
}

export default function StepOutput({ runId, boxId }: { runId: string; boxId: string }): ReactNode {
  // Any item may be the one on show, so this follows the whole run.
  const { chosenKey, status, shown } = useRun();
  const chosen = chosenKey !== undefined && boxContaining(chosenKey) === boxId ? runTree().at(chosenKey) : undefined;
  const view = chosen ?? shown.get(boxId);
  if (!view)
    return (
      <p className="muted">
        {status && hasEnded(status) ? 'This step did not run.' : 'This step has not started yet.'}
      </p>
    );
  const parent = boxIdOfKey(view.key) === boxId ? undefined : parentOf(view.key)?.key;
  const round = parentOf(view.key)?.round;
  const parentName = parent && (runTree().at(parent)?.detail?.call?.label ?? labelOf(parent));
  const { boxes } = useCanvas.getState();
  const unit = bodyOf(boxes.get(boxes.get(boxId)?.parent ?? '')?.fields)?.unit ?? 'item';
  const items = [...new Set([...pressingFirst(viewsOf(boxIdOfKey(view.key))).slice(0, LISTED_ITEMS), view])];
  return (
    <>
      {parent !== undefined && (
        <div className="trail">
          <Button look="icon" icon="arrow-left" label={`Back to ${parentName}`} onClick={() => reveal(parent)} />
          <strong>{view.detail?.call?.label ?? view.id}</strong>
          <span className="muted">
            in {parentName}
            {round && `, round ${round}`}
          </span>
        </div>
      )}
      {items.length > 1 && (
        <select aria-label={titleOfField(unit)} value={view.key} onChange={({ target }) => reveal(target.value)}>
          {items.map((item) => (
            <option key={item.key} value={item.key}>
              {[titleOf(item.key, runTree()), statusWords[shownStatus(item)], summaryLineOf(item)]
                .filter(Boolean)
                .join(' · ')}
            </option>
          ))}
        </select>
      )}
      <Result key={`${runId} ${view.key}`} runId={runId} view={view} />
    </>
  );
}
