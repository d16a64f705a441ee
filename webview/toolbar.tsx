import type { ReactNode } from 'react';
import { boxIdOf } from '../src/diagram/diagram.ts';
import { isError } from '../src/model/errors.ts';
import { count } from '../src/model/format.ts';
import { hasEnded } from '../src/model/run/events.ts';
import { parseKey } from '../src/model/run/keys.ts';
import { shortId } from '../src/model/run/summary.ts';
import { formatUsage } from '../src/model/run/usage.ts';
import { marksOf, statusOfRun } from '../src/views/labels.ts';
import { runWords } from '../src/views/waiting-words.ts';
import type { RunPlace } from '../src/vscode/canvas/protocol.ts';
import { Button } from './controls.tsx';
import { editsMade } from './document.ts';
import { exportGraph } from './export/export-graph.ts';
import { addAfter } from './graph/gestures.ts';
import { host } from './host.ts';
import { follow } from './run/follow.ts';
import { canRerun, rerun, usePins } from './run/rerun.ts';
import { useRun } from './run/run-store.ts';
import { StatusIcon } from './run/status.tsx';
import { notify, useCanvas } from './store.ts';

const WHEN: Intl.DateTimeFormatOptions = {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
  second: '2-digit',
};

/** Waits for pending edits, so that what runs is what is on the canvas. */
async function start(place: RunPlace = {}): Promise<void> {
  await editsMade();
  const runId = await host.start(place);
  if (runId) follow(runId);
}

async function chooseExport(): Promise<void> {
  const format = await host.chooseExport();
  if (format) await exportGraph(format);
}

function RunPicker(): ReactNode {
  const { runs, runId, status, usage, failures, facts, held, cancelling, questions } = useRun();
  const timeline = useCanvas((state) => state.timeline);
  const spent = formatUsage(usage);
  const look =
    status &&
    statusOfRun({
      status,
      failures,
      held,
      cancelling,
      questions,
      unverified: runs.find((run) => run.runId === runId)?.unverified ?? facts?.unverified,
    });
  if (runs.length === 0 && !runId) return null;
  return (
    <div className="run-picker" data-run-status={look}>
      {spent && (
        <span className="usage" title="What this run's agents have used">
          {spent}
        </span>
      )}
      {facts?.pinned && (
        <span className="tag pinned" title="Some steps of this run were given outputs, and did not run">
          Pinned data
        </span>
      )}
      <span role="status">{look && <StatusIcon status={look} />}</span>
      <select aria-label="Shown run" value={runId ?? ''} onChange={(event) => follow(event.target.value || undefined)}>
        {facts?.file !== 'gone' && <option value="">No run shown</option>}
        {runId && !runs.some((run) => run.runId === runId) && <option value={runId}>Run {shortId(runId)}</option>}
        {runs.map((run) => (
          <option key={run.runId} value={run.runId}>
            {runWords(run)} · {new Date(run.startedAt).toLocaleString(undefined, WHEN)}
            {marksOf(run).map((mark) => ` · ${mark}`)}
            {run.title && ` · ${run.title}`}
          </option>
        ))}
      </select>
      {runId && (
        <Button
          look="icon"
          icon="list-selection"
          label={timeline ? 'Hide timeline' : 'Show timeline'}
          onClick={() => useCanvas.setState({ timeline: !timeline })}
        />
      )}
      {canRerun() && (
        <Button icon="debug-rerun" label="Rerun" once title="Run again, reusing what worked" onClick={rerun} />
      )}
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
  const past = useCanvas((state) => state.past);
  const draft = useCanvas((state) => state.draft !== undefined);
  const gone = useRun((run) => run.facts?.file === 'gone');
  const boxes = useCanvas((state) => state.boxes);
  // A pin stays when its step is renamed or removed, and is then not used.
  const pins = usePins((state) => state.labels).filter((label) => boxes.has(boxIdOf(parseKey(label)[0]!.id)));
  const withPins =
    pins.length > 0 ? `These steps will not run, and give their pinned outputs: ${pins.join(', ')}` : undefined;
  const invalid = entry?.problems.some(isError);
  return (
    <header className="toolbar">
      <div className="heading">
        <h1>{entry?.name ?? entry?.id ?? 'Workflow'}</h1>
        {draft && <span className="tag">Draft</span>}
        {viewing && !draft && (
          <span className="tag" title={past ? undefined : 'Change this workflow in its text.'}>
            {past ? 'As it ran' : 'View only'}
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
        look="icon"
        icon="git-branch"
        label="Run in Worktree"
        once
        disabled={invalid || gone || draft}
        onClick={() => void start({ worktree: true }).catch(notify)}
      />
      <Button
        look="icon"
        icon="server-process"
        label="Run in Background"
        title="Run in Background: it goes on when this window closes"
        once
        disabled={invalid || gone || draft}
        onClick={() => void start({ background: true }).catch(notify)}
      />
      <Button
        look="primary"
        icon="play"
        label={withPins ? `Run with ${count(pins.length, 'pin')}` : 'Run'}
        title={invalid ? (empty && editable ? 'Add a step first' : 'Fix the problems first') : withPins}
        once
        disabled={invalid || gone || draft}
        onClick={() => void start().catch(notify)}
      />
    </header>
  );
}
