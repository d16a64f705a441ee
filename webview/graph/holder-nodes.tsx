import type { NodeProps } from '@xyflow/react';
import { memo, type ReactNode } from 'react';
import type { Box } from '../../src/diagram/diagram.ts';
import { wayBackWords } from '../../src/views/flow-words.ts';
import { Icon } from '../controls.tsx';
import { runTree } from '../run/follow.ts';
import { useRun, useStepView } from '../run/run-store.ts';
import { Shortfall } from '../run/status.tsx';
import { isPassedOver, isTaken } from '../run/taken.ts';
import type { BoxNode } from '../store.ts';
import { AddInside, Badges, EmptyHint } from './card-parts.tsx';
import '../styles/holders.css';

/** The line from the end of a repeat's round to its start, which is lit once the run has gone that way. */
export function WayBack({ box }: { box: Box }): ReactNode {
  const gone = useRun(({ shown }) => runTree().latestRound(shown.get(box.id)?.key ?? '') > 1);
  const view = useStepView(box.id);
  const next = view?.until;
  const words = next ? `next round at ${new Date(next).toLocaleTimeString()}` : wayBackWords(box.fields);
  return (
    <div className="way-back" data-gone={gone}>
      <svg aria-hidden>
        <path d={box.wayBack!.line} />
        <path className="arrow" d={box.wayBack!.arrows} />
      </svg>
      <p title={words}>
        <Icon name={next ? 'watch' : 'debug-restart'} />
        <span className="card-line">{words}</span>
        {view && <Shortfall view={view} />}
      </p>
    </div>
  );
}

/** Arms tend to differ only in what they compare with, so a long condition is cut before its last comparison. */
function Caption({ text }: { text: string }): ReactNode {
  const [, start = text, end] = /^(.*)(\s(?:[=!<>]=|[<>])\s.+)$/s.exec(text) ?? [];
  return (
    <div className="caption" title={text}>
      <span className="card-line">{start}</span>
      {end && <span className="card-line">{end}</span>}
    </div>
  );
}

/** One case of a branch, around its steps. */
export const ArmNode = memo(function ArmNode({ data: { box } }: NodeProps<BoxNode>): ReactNode {
  const taken = useRun(({ cases }) => (isTaken(box, cases) ? 'yes' : isPassedOver(box, cases) ? 'no' : undefined));
  return (
    <div className="box arm" data-arm={box.id} data-taken={taken}>
      <div className="card">
        <div className="card-text">
          <div className="card-title">
            <strong title={box.name}>{box.name}</strong>
            <Badges box={box} />
            {taken === 'yes' && <span className="tag">taken</span>}
          </div>
          <Caption text={box.caption ?? ''} />
        </div>
        <AddInside box={box} name={box.name} />
      </div>
      {box.isEmpty && <EmptyHint />}
    </div>
  );
});
