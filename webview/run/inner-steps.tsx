import { useMemo, useState, type ReactNode } from 'react';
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

function StepList({ label, title, steps }: { label: string; title: string; steps: StepView[] }): ReactNode {
  const [most, setMost] = useState(PAGE);
  if (steps.length === 0) return null;
  return (
    <section aria-label={label}>
      <h3>{title}</h3>
      <StepRows steps={steps.slice(0, most)} />
      {steps.length > most && <Button label={`Show more of ${steps.length}`} onClick={() => setMost(most + PAGE)} />}
    </section>
  );
}

/** The steps that ran inside a step, of whatever kind it is. */
export function InnerSteps({ view: { key } }: { view: StepView }): ReactNode {
  const title = runTree().isRepeat(key) ? `Steps of round ${roundOnShow(key)}` : 'Steps inside';
  return <StepList label="Steps inside" title={title} steps={pressingFirst(childrenOnShow(key))} />;
}

/** A repeat shows one round, so this leads to the others in which it went on past a failure. It reads them all, and so waits for its end. */
export function FailuresOfRounds({ view: { key, endedAt } }: { view: StepView }): ReactNode {
  const failed = useMemo(() => {
    const tree = runTree();
    const steps = endedAt !== undefined && tree.isRepeat(key) ? tree.childrenOfLatestTry(key) : [];
    return steps.filter((step) => ['failed', 'partial'].includes(shownStatus(step)));
  }, [key, endedAt]);
  const onShow = failed.length > 0 ? childrenOnShow(key) : [];
  const title = 'Failures in other rounds';
  return <StepList label={title} title={title} steps={failed.filter((step) => !onShow.includes(step))} />;
}
