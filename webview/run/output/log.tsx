import { useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import type { TryView } from '../../../src/model/run/fold-run.ts';
import { Button } from '../../controls.tsx';
import { host } from '../../host.ts';
import { notify } from '../../store.ts';
import { Ansi } from './ansi.tsx';
import { LogMatches } from './log-matches.tsx';
import { formatBytes, useLogWindow, WINDOW } from './log-window.ts';

/** How many bytes before a line that was found are shown with it. */
const LEAD = 4000;

/** Where the window is, and the byte offset of the line to mark in it. */
type Place = { from?: number; line?: number };

/** The text before, of and after the line that starts `bytes` into it. */
function around(text: string, bytes: number): [string, string, string] {
  const start = new TextDecoder().decode(new TextEncoder().encode(text).subarray(0, bytes)).length;
  const end = `${text}\n`.indexOf('\n', start);
  return [text.slice(0, start), text.slice(start, end), text.slice(end)];
}

/** A window on a try's log. It follows the end unless the reader has scrolled away. */
export function Log({ runId, attempt, serves }: { runId: string; attempt: TryView; serves: boolean }): ReactNode {
  const live = attempt.endedAt === undefined || serves;
  const [{ from, line }, setPlace] = useState<Place>({});
  const [query, setQuery] = useState<string>();
  const chunk = useLogWindow(runId, attempt.key, live, from);
  const view = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    const marked = view.current?.querySelector('mark');
    if (marked) view.current?.scrollTo(0, marked.offsetTop - view.current.clientHeight / 2);
    else if (atEnd.current) view.current?.scrollTo(0, view.current.scrollHeight);
    else if (from !== undefined) view.current?.scrollTo(0, 0);
  }, [chunk, from, line]);
  if (!chunk?.size) return null;
  const { text, start, end, size } = chunk;
  const parts = line !== undefined && line >= start && line < end ? around(text, line - start) : undefined;
  const move = (to: number | undefined, toEnd: boolean) => (): void => {
    atEnd.current = toEnd;
    setPlace({ from: to === undefined ? to : Math.max(0, to) });
  };
  return (
    <section className="log">
      <div className="section-head">
        <h3>Log</h3>
        <Button
          look="icon"
          icon={query === undefined ? 'search' : 'search-stop'}
          label={query === undefined ? 'Search the log' : 'Close the search'}
          onClick={() => setQuery(query === undefined ? '' : undefined)}
        />
        <Button
          look="icon"
          icon="go-to-file"
          label="Open the whole log"
          onClick={() => void host.openLog(runId, attempt.key).catch(notify)}
        />
      </div>
      {query !== undefined && (
        <input
          type="text"
          aria-label="Text to find"
          placeholder="Text to find"
          autoFocus
          value={query}
          onChange={({ target }) => setQuery(target.value)}
        />
      )}
      {query && (
        <LogMatches
          {...{ runId, query, live }}
          key={query}
          logKey={attempt.key}
          open={(offset) => setPlace({ from: Math.max(0, offset - LEAD), line: offset })}
        />
      )}
      <pre
        ref={view}
        role="log"
        aria-label="Log"
        tabIndex={0}
        onScroll={({ currentTarget: log }) => (atEnd.current = log.scrollHeight - log.scrollTop - log.clientHeight < 8)}
      >
        <Ansi text={parts?.[0] ?? text} />
        {parts && (
          <>
            <mark>
              <Ansi text={parts[1]} />
            </mark>
            <Ansi text={parts[2]} />
          </>
        )}
      </pre>
      {(start > 0 || end < size || (live && from !== undefined)) && (
        <div className="section-head">
          <p className="help">
            {formatBytes(start)} to {formatBytes(end)} of {formatBytes(size)}
          </p>
          <Button look="icon" icon="fold-up" label="Start of the log" disabled={!start} onClick={move(0, false)} />
          <Button
            look="icon"
            icon="chevron-up"
            label="Earlier"
            disabled={!start}
            onClick={move(start - WINDOW, true)}
          />
          <Button look="icon" icon="chevron-down" label="Later" disabled={end >= size} onClick={move(end, false)} />
          <Button
            look="icon"
            icon="fold-down"
            label="End of the log"
            disabled={from === undefined}
            onClick={move(undefined, true)}
          />
        </div>
      )}
    </section>
  );
}
