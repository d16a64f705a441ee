import { useState, type ReactNode } from 'react';
import type { Box } from '../../src/diagram/diagram.ts';
import { LOOP, verdictsHeight } from '../../src/diagram/step-detail.ts';
import { hasEnded } from '../../src/model/run/events.ts';
import type { StepView } from '../../src/model/run/fold-run.ts';
import { parentOf, roundKey, tryKey } from '../../src/model/run/keys.ts';
import { isUnverified } from '../../src/model/steps/loop.ts';
import {
  costWords,
  isAccepted,
  isLooping,
  roundWords,
  verdictWords,
  phaseOf,
  type Round,
} from '../../src/views/loop-view.ts';
import { Button, Icon } from '../controls.tsx';
import { host } from '../host.ts';
import { reveal, runTree } from '../run/follow.ts';
import { LineCount } from '../run/line-count.tsx';
import { useRun } from '../run/run-store.ts';
import { StatusIcon } from '../run/status.tsx';
import { notify } from '../store.ts';
import { shownLoop, useLoops } from './loop-state.ts';
import { checkStatus, Phases } from './phases.tsx';
import './loop.css';

function Check({ round }: { round: Round }): ReactNode {
  const check = round.steps.findLast((step) => phaseOf(step)?.part === 'check');
  if (!check) return null;
  const command = check.tries.at(-1)?.summary;
  return (
    <button className="loop-chip check" title={command} onClick={() => reveal(check.key)}>
      <StatusIcon status={checkStatus(check, round)} />
      <span className="card-line">Check: {command}</span>
    </button>
  );
}

function RoundLines({ round: { number, steps } }: { round: Round }): ReactNode {
  const loop = parentOf(steps[0]!.key)!;
  const ended = steps.filter(({ status }) => hasEnded(status)).length;
  return <LineCount of={roundKey(tryKey(loop.key, loop.try), number)} name={`round ${number}`} progress={ended} />;
}

function Verdicts({ rounds, shown, pick }: { rounds: Round[]; shown?: Round; pick: (to: number) => void }): ReactNode {
  const judged = rounds.flatMap(({ number, end }) => (end ? [{ number, end }] : []));
  if (judged.length === 0) return null;
  return (
    <ol className="verdicts nowheel" aria-label="Verdicts" style={{ height: verdictsHeight(rounds) }}>
      {judged.toReversed().map(({ number, end }) => (
        <li key={number} aria-current={number === shown?.number}>
          <button data-tone={isAccepted(end) ? 'completed' : 'suspended'} onClick={() => pick(number)}>
            <Icon name={isAccepted(end) ? 'verified-filled' : 'issue-reopened'} />
            <strong>Round {number}</strong>
            <span className="card-line">{verdictWords(end)}</span>
          </button>
          <ul aria-label={`Gaps of round ${number}`}>
            {end.gaps.map((gap, index) => (
              <li key={index} title={gap}>
                {gap.split('\n', 1)[0]}
              </li>
            ))}
          </ul>
        </li>
      ))}
    </ol>
  );
}

/** A loop's phases in one of its rounds, and its verdicts. A nested loop has no box, and shows in the inspector. */
export function Loop({ view, fields }: { view?: StepView; fields?: Box['fields'] }): ReactNode {
  const { runId } = useRun();
  useLoops();
  const [picked, setPicked] = useState<number>();
  const { plan, phases, rounds } = shownLoop(view, fields);
  const round = rounds.find(({ number }) => number === picked) ?? rounds.at(-1);
  // Picking the latest round goes back to following the loop.
  const pick = (number: number): void => setPicked(number === rounds.at(-1)?.number ? undefined : number);
  const cost = view ? runTree().usageOf(view.key).cost : 0;
  return (
    <div
      className="inside loop nodrag nokey"
      style={{ padding: LOOP.padding }}
      onClick={(event) => (event.target as Element).closest('button, select') && event.stopPropagation()}
      onDoubleClick={(event) => event.stopPropagation()}
    >
      <header style={{ height: LOOP.head }}>
        {plan && round ? (
          <>
            <select aria-label="Round" value={round.number} onChange={({ target }) => pick(Number(target.value))}>
              {rounds.map(({ number }) => (
                <option key={number} value={number}>
                  {roundWords(number, plan)}
                </option>
              ))}
            </select>
            <Check round={round} />
            <RoundLines round={round} />
            <span className="usage cost">{(plan.maxCost || !fields) && costWords(cost, plan)}</span>
          </>
        ) : (
          <span className="card-line">The phases repeat until the verifier finds the goal met.</span>
        )}
        {runId && view && isLooping(view) && (
          <Button icon="debug-stop" label="Stop loop" onClick={() => void host.stopLoop(runId).catch(notify)} />
        )}
        {view && isUnverified(view) && <span className="tag unverified">Unverified</span>}
      </header>
      <Phases phases={phases} round={round} before={rounds.find(({ number }) => number + 1 === round?.number)} />
      <Verdicts rounds={rounds} shown={round} pick={pick} />
    </div>
  );
}
