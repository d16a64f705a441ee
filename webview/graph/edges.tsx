import { BaseEdge, EdgeLabelRenderer, Position, type EdgeProps } from '@xyflow/react';
import { memo, type ReactNode } from 'react';
import { arrowAt } from '../../src/diagram/way-back.ts';
import { Button } from '../controls.tsx';
import { shownStatus } from '../run/follow.ts';
import { useRun } from '../run/run-store.ts';
import { useCanvas, type LinkEdge } from '../store.ts';
import { addBetween, remove } from './gestures.ts';
import { linkPath } from './link-path.ts';

const LinkLine = memo(function LinkLine(props: EdgeProps<LinkEdge>): ReactNode {
  const { sourceX, sourceY, targetX, targetY, selected } = props;
  const right = props.sourcePosition === Position.Right;
  const link = props.data!.link;
  const reached = useRun(({ shown }) => {
    const step = shown.get(link.target);
    return step && (shownStatus(step) === 'suspended' ? 'suspended' : step.status);
  });
  const editable = useCanvas((state) => state.phase === 'ready');
  const middle = link.via[link.via.length >> 1] ?? { x: (sourceX + targetX) / 2, y: (sourceY + targetY) / 2 };
  return (
    <g className="link" data-kind={link.kind} data-reached={reached}>
      <BaseEdge path={linkPath({ x: sourceX, y: sourceY }, link.via, { x: targetX, y: targetY }, right)} />
      <path className="arrow" d={arrowAt({ x: targetX, y: targetY }, right)} />
      {selected && editable && (
        <EdgeLabelRenderer>
          <div
            className="edge-tools"
            style={{ transform: `translate(-50%, -50%) translate(${middle.x}px, ${middle.y}px)` }}
          >
            <Button look="icon" icon="add" label="Insert a step here" onClick={() => addBetween(link)} />
            <Button look="icon" icon="trash" label="Remove connection" onClick={() => remove([], [link])} />
          </div>
        </EdgeLabelRenderer>
      )}
    </g>
  );
});

export const edgeTypes = { link: LinkLine };
