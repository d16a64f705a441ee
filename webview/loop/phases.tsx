import type { ReactNode } from 'react';
import { LOOP } from '../../src/diagram/step-detail.ts';
import type { StepStatus } from '../../src/model/run/events.ts';
import type { StepView } from '../../src/model/run/fold-run.ts';
import { isBoundError } from '../../src/model/run/usage.ts';
import { ORCHESTRATOR } from '../../src/model/steps/loop.ts';
import { durationOf } from '../../src/views/labels.ts';
import { isAccepted, phaseOf, type Round } from '../../src/views/loop-view.ts';
import { Icon } from '../controls.tsx';
import { reveal, runTree, shownStatus } from '../run/follow.ts';
import { useRun } from '../run/run-store.ts';
import { Spent, StatusIcon } from '../run/status.tsx';
import type { ShownLoop } from './loop-state.ts';

/** A check's step completes whatever its command exits with. */
export function checkStatus({ status, tries }: StepView, { end }: Round): StepStatus {
  if (status !== 'completed' || tries.length === 0) return status;
  return end?.checkPassed === undefined ? 'pending' : end.checkPassed ? 'completed' : 'failed';
}

function PhaseRow({ phase, steps }: { phase: ShownLoop['phases'][number]; steps: StepView[] }): ReactNode {
  const chosenKey = useRun((run) => run.chosenKey);
  const work = steps.filter((step) => phaseOf(step)?.part === 'work');
  const latest = work.at(-1);
  const validation = steps.findLast((step) => phaseOf(step)?.part === 'validation');
  // The loop asks at its bound and may go on, so reaching it is not a failure of the phase.
  const cutShort = isBoundError(latest?.error);
  const note = cutShort ? 'Cut short at the bound' : latest?.error;
  return (
    <li style={{ height: LOOP.row }} data-phase-id={phase.id} data-status={latest?.status ?? 'pending'}>
      <button
        className="call"
        data-status={cutShort ? 'cancelled' : latest?.status}
        aria-current={latest !== undefined && latest.key === chosenKey}
        disabled={!latest}
        title={note}
        onClick={() => reveal(latest!.key)}
      >
        <StatusIcon status={cutShort ? 'cancelled' : latest ? shownStatus(latest) : 'pending'} />
        <strong>{phase.name}</strong>
        <span className="card-line">{note ?? (phase.agent === ORCHESTRATOR ? '' : phase.agent)}</span>
        {work.length > 1 && <span className="usage">{work.length} times</span>}
        {latest && <span className="duration">{latest.detail?.reused ? 'Reused' : durationOf(latest)}</span>}
        <Spent usage={runTree().usageOfAll(work)} />
      </button>
      {validation && (
        <button className="loop-chip" title={validation.tries.at(-1)?.summary} onClick={() => reveal(validation.key)}>
          <Icon name="terminal" />
          Validation
        </button>
      )}
    </li>
  );
}

/** The edge leads to where the round after this one starts or, until that is known, to where this one did. */
export function Phases(props: { phases: ShownLoop['phases']; round?: Round; before?: Round }): ReactNode {
  const { phases, round, before } = props;
  const sent = [round?.end, before?.end].find((end) => end && !isAccepted(end));
  const to = Math.max(
    0,
    phases.findIndex(({ id }) => id === sent?.next),
  );
  const [top, bottom] = [(to + 0.5) * LOOP.row, (phases.length - 0.5) * LOOP.row];
  return (
    <div className="loop-phases">
      {phases.length > 1 && (
        <svg role="img" aria-label={`Back to ${phases[to]!.name}`} data-taken={!!sent} height={bottom + LOOP.row / 2}>
          <path className="back" d={`M26 ${bottom}H14q-8 0-8-8V${top + 8}q0-8 8-8H24`} />
          <path d={`M20 ${top - 4}l5 4-5 4`} />
        </svg>
      )}
      <ol aria-label="Phases">
        {phases.map((phase) => (
          <PhaseRow
            key={phase.id}
            phase={phase}
            steps={round?.steps.filter((step) => phaseOf(step)?.id === phase.id) ?? []}
          />
        ))}
      </ol>
    </div>
  );
}
