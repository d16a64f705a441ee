import { useState, type ReactNode } from 'react';
import type { StepView } from '../../src/model/run/fold-run.ts';
import { durationOf, summaryLineOf, nameOf } from '../../src/views/labels.ts';
import { Button } from '../controls.tsx';
import { childrenOnShow, pressingFirst, reveal, roundOnShow, runTree, shownStatus } from './follow.ts';
import { StatusIcon } from './status.tsx';

const PAGE = 50;

export function StepRows({ steps, current }: { steps: StepView[]; current?: StepView }): ReactNode {
  return (
    <ul className="pane rows">
      {steps.map((step) => (
        <li key={step.key}>
          <button aria-current={step === current || undefined} onClick={() => reveal(step.key)}>
            <StatusIcon status={shownStatus(step)} />
            <span className="name">
              <span>{nameOf(step, runTree())}</span>
              {!step.detail?.call?.label && (
                <span className="card-line" title={summaryLineOf(step)}>
                  {summaryLineOf(step)}
                </span>
              )}
            </span>
            <span className="duration">{durationOf(step)}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

/** The steps that ran inside a step, of whatever kind it is. */
export function InnerSteps({ view }: { view: StepView }): ReactNode {
  const [most, setMost] = useState(PAGE);
  const steps = pressingFirst(childrenOnShow(view.key));
  if (steps.length === 0) return null;
  return (
    <section aria-label="Steps inside">
      <h3>{runTree().isRepeat(view.key) ? `Steps of round ${roundOnShow(view.key)}` : 'Steps inside'}</h3>
      <StepRows steps={steps.slice(0, most)} />
      {steps.length > most && <Button label={`Show more of ${steps.length}`} onClick={() => setMost(most + PAGE)} />}
    </section>
  );
}
