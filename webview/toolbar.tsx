import type { ReactNode } from 'react';
import { hasEnded } from '../src/model/events.ts';
import { formatUsage } from '../src/model/usage.ts';
import { Button } from './controls.tsx';
import { inTurn } from './document.ts';
import { exportGraph } from './export/export-graph.ts';
import { addAfter } from './graph/gestures.ts';
import { host } from './host.ts';
import { follow, useRun } from './run/follow.ts';
import { StatusIcon, STATUSES } from './run/status.tsx';
import { notify, useCanvas } from './store.ts';

const WHEN: Intl.DateTimeFormatOptions = {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
  second: '2-digit',
};

/** What runs is what is on the canvas, so it waits for edits on their way. */
async function start(): Promise<void> {
  await inTurn(() => Promise.resolve());
  const runId = await host.start();
  if (runId) follow(runId);
}

async function chooseExport(): Promise<void> {
  const format = await host.chooseExport();
  if (format) await exportGraph(format);
}

function RunPicker(): ReactNode {
  const { runs, runId, status, usage } = useRun();
  const spent = formatUsage(usage);
  if (runs.length === 0 && !runId) return null;
  return (
    <div className="run-picker" data-run-status={status}>
      {spent && (
        <span className="usage" title="What this run's agents have used">
          {spent}
        </span>
      )}
      <span role="status">{status && <StatusIcon status={status} />}</span>
      <select aria-label="Shown run" value={runId ?? ''} onChange={(event) => follow(event.target.value || undefined)}>
        <option value="">No run shown</option>
        {runId && !runs.some((run) => run.runId === runId) && <option value={runId}>Run {runId.slice(0, 8)}</option>}
        {runs.map((run) => (
          <option key={run.runId} value={run.runId}>
            {STATUSES[run.status].label} · {new Date(run.startedAt).toLocaleString(undefined, WHEN)}
          </option>
        ))}
      </select>
      {runId && status && !hasEnded(status) && (
        <Button
          look="icon"
          icon="debug-stop"
          label="Cancel run"
          onClick={() => void host.cancel(runId).catch(notify)}
        />
      )}
    </div>
  );
}

export function Toolbar(): ReactNode {
  const entry = useCanvas((state) => state.entry);
  const editable = useCanvas((state) => state.phase === 'ready');
  const viewing = useCanvas((state) => state.phase === 'viewing');
  const empty = useCanvas((state) => state.boxes.size <= 1);
  const invalid = entry?.problems.some(({ severity }) => severity === 'error');
  return (
    <header className="toolbar">
      <div className="heading">
        <h1>{entry?.name ?? entry?.id ?? 'Workflow'}</h1>
        {viewing && (
          <span className="tag" title="This workflow is defined in code. Change it in its text.">
            View only
          </span>
        )}
        <span className="card-line" title={entry?.description}>
          {entry?.description}
        </span>
      </div>
      <RunPicker />
      <Button
        look="icon"
        icon="export"
        label="Export"
        disabled={empty || !(editable || viewing)}
        onClick={() => void chooseExport().catch(notify)}
      />
      <Button
        icon="add"
        label="Add step"
        disabled={!editable}
        onClick={() => addAfter(useCanvas.getState().inspected?.id)}
      />
      <Button
        look="primary"
        icon="play"
        label="Run"
        title={invalid ? (empty && editable ? 'Add a step first' : 'Fix the problems first') : undefined}
        disabled={invalid}
        onClick={() => void start().catch(notify)}
      />
    </header>
  );
}
