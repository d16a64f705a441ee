import { memo, useState, type ReactNode } from 'react';
import type { Box } from '../../src/diagram/diagram.ts';
import { FOLDED, STEP_DETAIL, rowsShown } from '../../src/diagram/step-detail.ts';
import { hasEnded } from '../../src/model/run/events.ts';
import type { StepView } from '../../src/model/run/fold-run.ts';
import type { Usage } from '../../src/model/run/usage.ts';
import { recordOf } from '../../src/model/steps/registry.ts';
import { durationOf, failuresMark, nameOf, statusWords } from '../../src/views/labels.ts';
import { statusOfAll, countCalls, type Phase } from '../../src/views/phases.ts';
import { Button, Tile } from '../controls.tsx';
import { pressingFirst, reveal, runTree, shownStatus } from '../run/follow.ts';
import { ProgressBar } from '../run/progress.tsx';
import { useRun } from '../run/run-store.ts';
import { Spent, StatusIcon } from '../run/status.tsx';
import { foldOf, phasesIn, useUnfolded } from '../run/step-details.ts';
import { useCanvas } from '../store.ts';

const { columns, row, head, gap, padding } = STEP_DETAIL;

const Call = memo(function Call({ view, usage, chosen }: { view: StepView; usage: Usage; chosen: boolean }) {
  const record = recordOf({ type: view.detail?.call?.type });
  const name = nameOf(view);
  const state = view.detail?.reused ? 'Reused' : durationOf(view) || statusWords[shownStatus(view)];
  const line = view.error ?? [failuresMark(view) ?? record?.label, state].filter(Boolean).join(' · ');
  return (
    <button
      className="call"
      data-status={shownStatus(view)}
      aria-current={chosen}
      title={`${name}\n${line}`}
      onClick={(event) => {
        event.stopPropagation();
        reveal(view.key);
      }}
    >
      <Tile icon={record?.icon} colour={record?.colour} />
      <span className="card-text">
        <span className="card-title">
          <strong>{name}</strong>
          <StatusIcon status={shownStatus(view)} />
        </span>
        <span className="card-foot">
          <span className="card-line">{line}</span>
          <Spent usage={usage} />
        </span>
      </span>
    </button>
  );
});

/** A virtual list: only the rows in view are rendered, and one to each side for the Tab key. */
function Calls({ steps, rows, chosenKey }: { steps: StepView[]; rows: number; chosenKey?: string }): ReactNode {
  const [first, setFirst] = useState(0);
  const all = Math.ceil(steps.length / columns);
  return (
    <div
      className={all > rows ? 'calls nowheel' : 'calls'}
      style={{ height: rows * row }}
      onScroll={({ currentTarget }) => setFirst(Math.max(0, Math.floor(currentTarget.scrollTop / row) - 1))}
    >
      <ul style={{ height: all * row, paddingTop: first * row, gridAutoRows: row }}>
        {steps.slice(first * columns, (first + rows + 3) * columns).map((view, index) => (
          <li key={view.key} aria-setsize={steps.length} aria-posinset={first * columns + index + 1}>
            <Call view={view} usage={runTree().usageOf(view.key)} chosen={view.key === chosenKey} />
          </li>
        ))}
      </ul>
    </div>
  );
}

function Group({ box, phase, idle }: { box: Box; phase: Phase; idle: string }): ReactNode {
  const { title, detail, steps } = phase;
  const fold = foldOf(box, phase);
  const unfolded = useUnfolded((folds) => !!folds[fold]);
  const inspected = useCanvas((state) => state.inspected?.id === box.id);
  const chosenKey = useRun((run) => (inspected ? run.chosenKey : undefined));
  const { ended, failed, words } = countCalls(steps);
  const folds = steps.length > FOLDED;
  const rows = rowsShown(phase, unfolded);
  const status = statusOfAll(steps);
  const shown = folds ? pressingFirst(steps).slice(0, unfolded ? undefined : FOLDED) : steps;
  return (
    <section className="phase" aria-label={title || 'Calls'} data-empty={steps.length === 0}>
      <header style={{ height: head }}>
        <h3 title={detail ?? title}>{title || 'Calls'}</h3>
        {steps.length > 0 && (
          <>
            <span className="usage">{words}</span>
            <Spent usage={runTree().usageOfAll(steps)} />
            <StatusIcon status={status} />
          </>
        )}
        {folds && (
          <>
            <Button
              icon={unfolded ? 'fold' : 'unfold'}
              label={unfolded ? 'Fold' : `Show all ${steps.length}`}
              onClick={() => useUnfolded.setState({ [fold]: !unfolded })}
            />
            <ProgressBar done={ended} failed={failed} total={steps.length} running={ended < steps.length} />
          </>
        )}
      </header>
      {steps.length > 0 ? (
        <Calls key={String(unfolded)} steps={shown} rows={rows} chosenKey={chosenKey} />
      ) : (
        <p style={{ height: row }}>
          <span className="card-line">{detail ?? idle}</span>
        </p>
      )}
    </section>
  );
}

/** The phases of a step, each with a node for every step that has started in it. */
export function StepDetail({ box }: { box: Box }): ReactNode {
  const { status } = useRun();
  const phases = phasesIn(box);
  if (phases.length === 0) return null;
  const idle = status && hasEnded(status) ? 'No calls were made.' : 'Calls appear here as they start.';
  return (
    <div className="step-detail nodrag" style={{ gap, padding }} onDoubleClick={(event) => event.stopPropagation()}>
      {phases.map((phase) => (
        <Group key={phase.title} box={box} phase={phase} idle={idle} />
      ))}
    </div>
  );
}
