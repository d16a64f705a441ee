import { MiniMap, Panel, useReactFlow } from '@xyflow/react';
import type { ReactNode } from 'react';
import { Button } from '../controls.tsx';
import { useCanvas } from '../store.ts';
import { FIT, isMapped, showKeys, subjectOf, tidy, toggleMinimap } from './actions.ts';
import { useEditing } from './editing-state.ts';
import { openPalette } from './gestures.ts';
import { findStep } from './questions.tsx';
import { turn, turnLabel, useFlowsRight } from './turn.ts';

export function ViewTools(): ReactNode {
  const flow = useReactFlow();
  const editable = useCanvas((state) => state.phase === 'ready');
  const canTidy = useCanvas((state) => state.canTidy);
  const large = useCanvas((state) => isMapped(state.nodes.length));
  const minimap = useEditing((state) => state.minimap) ?? large;
  const right = useFlowsRight();
  const addTo = (lane: string) => (): void => openPalette({ list: [lane] });
  return (
    <>
      <Panel position="bottom-left" className="view-tools">
        <Button look="icon" icon="zoom-in" label="Zoom in" onClick={() => void flow.zoomIn()} />
        <Button look="icon" icon="zoom-out" label="Zoom out" onClick={() => void flow.zoomOut()} />
        <Button look="icon" icon="screen-full" label="Fit to view" onClick={() => void flow.fitView(FIT)} />
        <Button look="icon" icon="map" label={minimap ? 'Hide minimap' : 'Show minimap'} onClick={toggleMinimap} />
        <Button look="icon" icon="search" label="Find a step" onClick={findStep} />
        <Button look="icon" icon="wand" label="Tidy up" disabled={!editable || !canTidy} onClick={tidy} />
        <Button
          look="icon"
          icon={right ? 'type-hierarchy-sub' : 'arrow-right'}
          label={turnLabel(right)}
          disabled={!editable}
          onClick={turn}
        />
        <Button
          look="icon"
          icon="flame"
          label="Add a step on failure"
          disabled={!editable}
          onClick={addTo('onFailure')}
        />
        <Button
          look="icon"
          icon="debug-step-into"
          label="Add a final step"
          disabled={!editable}
          onClick={addTo('finally')}
        />
        <Button look="icon" icon="bell" label="Add a step on wait" disabled={!editable} onClick={addTo('onWait')} />
        <Button look="icon" icon="record-keys" label="Keyboard shortcuts" onClick={() => showKeys(subjectOf(null))} />
      </Panel>
      {minimap && <MiniMap pannable zoomable ariaLabel="Minimap" style={{ width: 160, height: 110 }} />}
    </>
  );
}
