import { useEffect, useState, type ReactNode } from 'react';
import { formatDuration } from '../../src/model/format.ts';
import { givenAs, nameOf, statusWords } from '../../src/views/labels.ts';
import { timelineOf, type Bar, type Needs } from '../../src/views/timeline.ts';
import { Button } from '../controls.tsx';
import { host } from '../host.ts';
import { notify, useCanvas } from '../store.ts';
import { reveal, runTree, shownStatus } from './follow.ts';
import { useRun } from './run-store.ts';
import { StatusIcon } from './status.tsx';

/** As in run.css. */
const ROW = 24;
/** A virtual list: only the rows in view, and a few around them, are rendered. */
const [ROWS_ABOVE, ROWS] = [10, 40];
const TICK_MS = 500;

function useNow(ticking: boolean): number {
  const [now, setNow] = useState(() => Date.now());
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => setNow(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}

function Line({ bar: { step, depth, from, to, critical }, length }: { bar: Bar; length: number }): ReactNode {
  const name = nameOf(step, runTree());
  const took = givenAs(step.detail) ?? formatDuration(to - from);
  const when = `${statusWords[shownStatus(step)]}, started at ${formatDuration(from)}, ${took}`;
  return (
    <button title={`${name}: ${when}`} data-critical={critical} onClick={() => reveal(step.key)}>
      <span className="who" style={{ paddingLeft: depth * 14 }}>
        <StatusIcon status={shownStatus(step)} />
        <span className="name">{name}</span>
      </span>
      <span
        className="track"
        role="img"
        aria-label={`from ${formatDuration(from)}${critical ? ', on the critical path' : ''}`}
      >
        <span
          data-tone={shownStatus(step)}
          style={{ left: `${(100 * from) / length}%`, width: `${(100 * (to - from)) / length}%` }}
        />
      </span>
      <span className="duration">{took}</span>
    </button>
  );
}

export default function Timeline({ runId }: { runId: string }): ReactNode {
  const { status } = useRun();
  const now = useNow(status === 'running' || status === 'suspended');
  const [needs, setNeeds] = useState<Needs>({});
  const [first, setFirst] = useState(0);
  useEffect(() => void host.needs(runId).then(setNeeds, notify), [runId]);
  const bars = timelineOf(runTree().all(), needs, now);
  const length = bars.reduce((most, { to }) => Math.max(most, to), 1);
  return (
    <section className="timeline nokey" aria-label="Timeline">
      <div className="section-head">
        <h2>Timeline</h2>
        <p className="help">
          {bars.length > 0 ? `${formatDuration(length)} in all. Solid bars are the critical path.` : 'No step has run.'}
        </p>
        <Button
          look="icon"
          icon="close"
          label="Close timeline"
          onClick={() => useCanvas.setState({ timeline: false })}
        />
      </div>
      <div
        className="scroller"
        onScroll={({ currentTarget }) => setFirst(Math.max(0, Math.floor(currentTarget.scrollTop / ROW) - ROWS_ABOVE))}
      >
        <ul className="rows" style={{ height: bars.length * ROW, paddingTop: first * ROW }}>
          {bars.slice(first, first + ROWS).map((bar, index) => (
            <li key={`${bar.step.key} ${bar.depth}`} aria-setsize={bars.length} aria-posinset={first + index + 1}>
              <Line bar={bar} length={length} />
            </li>
          ))}
        </ul>
      </div>
    </section>
  );
}
