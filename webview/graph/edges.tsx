import { BaseEdge, EdgeLabelRenderer, type EdgeProps } from '@xyflow/react';
import { memo, type ReactNode } from 'react';
import { Button } from '../controls.tsx';
import { useStepView } from '../run/follow.ts';
import { useCanvas, type LinkEdge } from '../store.ts';
import { CARD, type Point } from './diagram.ts';
import { addBetween, remove } from './gestures.ts';

const ARROW = 6;

/** Curves that leave and reach each point going down, and run straight past the rows between. */
function pathThrough(from: Point, via: Point[], to: Point): string {
  const rows = via.flatMap(({ x, y }) => [-1, 1].map((side) => ({ x, y: y + (side * CARD.height) / 2 })));
  const points = [from, ...rows, to];
  const curves = points.slice(1).map(({ x, y }, index) => {
    const last = points[index]!;
    const pull = Math.max((y - last.y) * 0.7, Math.min(Math.abs(x - last.x) / 6, 36), y < last.y - 24 ? 80 : 0);
    return `C${last.x},${last.y + pull} ${x},${y - pull} ${x},${y}`;
  });
  return `M${from.x},${from.y}${curves.join('')}`;
}

const LinkLine = memo(function LinkLine(props: EdgeProps<LinkEdge>): ReactNode {
  const { sourceX, sourceY, targetX, targetY, selected } = props;
  const link = props.data!.link;
  const reached = useStepView(link.target)?.status;
  const editable = useCanvas((state) => state.phase === 'ready');
  const middle = link.via[link.via.length >> 1] ?? { x: (sourceX + targetX) / 2, y: (sourceY + targetY) / 2 };
  return (
    <g className="link" data-kind={link.kind} data-reached={reached}>
      <BaseEdge path={pathThrough({ x: sourceX, y: sourceY }, link.via, { x: targetX, y: targetY - ARROW })} />
      <path className="arrow" d={`M${targetX},${targetY}l-4,${-ARROW}h8z`} />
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
