import { lazy, Suspense, type ReactNode } from 'react';
import { Button, Icon } from './controls.tsx';
import { onDocumentKey } from './document-keys.ts';
import { Editing } from './editing.tsx';
import { Flow } from './graph/flow.tsx';
import { addAfter } from './graph/gestures.ts';
import { host } from './host.ts';
import { Inspector } from './inspector/inspector.tsx';
import { Banners, EnableButton, Problems } from './messages.tsx';
import { useRun } from './run/run-store.ts';
import { notify, useCanvas } from './store.ts';
import { Toolbar } from './toolbar.tsx';

const Timeline = lazy(() => import('./run/timeline.tsx'));

function RunTimeline(): ReactNode {
  const runId = useRun((run) => run.runId);
  const open = useCanvas((state) => state.timeline);
  return <Suspense>{open && runId && <Timeline key={runId} runId={runId} />}</Suspense>;
}

function Blank({ icon, title, children }: { icon: string; title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="blank">
      <Icon name={icon} />
      <h2>{title}</h2>
      {children}
    </div>
  );
}

function Stage(): ReactNode {
  const phase = useCanvas((state) => state.phase);
  const hasSteps = useCanvas((state) => state.boxes.size > 1);
  const disabled = useCanvas((state) => state.entry?.module === 'disabled');
  if (hasSteps) return <Flow />;
  if (disabled)
    return (
      <Blank icon="lock" title="This workflow is defined in code">
        <p>To draw it, Baton has to run that code with your permissions. Enable it only if you trust it.</p>
        <div className="actions">
          <EnableButton />
          <Button label="Read the code" onClick={() => void host.showText({}).catch(notify)} />
        </div>
      </Blank>
    );
  if (phase === 'loading') return <Blank icon="loading codicon-modifier-spin" title="Drawing the workflow…" />;
  if (phase === 'ready')
    return (
      <Blank icon="type-hierarchy" title="No steps yet">
        <p>A step runs a command, asks an agent or waits for your approval.</p>
        <Button look="primary" icon="add" label="Add the first step" onClick={() => addAfter(undefined)} />
      </Blank>
    );
  return (
    <Blank icon="file-code" title="This file cannot be drawn">
      <p>Its text has a mistake. The graph appears as soon as that is fixed.</p>
      <Button look="primary" label="Edit the text" onClick={() => void host.showText({}).catch(notify)} />
    </Blank>
  );
}

export function Page(): ReactNode {
  const phase = useCanvas((state) => state.phase);
  return (
    <div className="page" data-phase={phase} tabIndex={-1} onKeyDown={onDocumentKey}>
      <Toolbar />
      <div className="workspace">
        <main>
          <div className="stage">
            <Stage />
          </div>
          <RunTimeline />
          <Banners />
          <Problems />
        </main>
        <Inspector />
        <Editing />
      </div>
    </div>
  );
}
