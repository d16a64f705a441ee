import { useEffect, useState, type ReactNode } from 'react';
import type { LogSearch } from '../../../src/vscode/canvas/protocol.ts';
import { host } from '../../host.ts';
import { notify } from '../../store.ts';
import { formatBytes } from './log-window.ts';

const ENOUGH = 200;
const TYPING_PAUSE_MS = 150;

interface MatchesProps {
  runId: string;
  logKey: string;
  query: string;
  /** A log that ends is searched again. */
  live: boolean;
  open: (offset: number) => void;
}

function coverage({ lines: { length }, end, size }: LogSearch, live: boolean): string {
  const found = length === 1 ? '1 line matches' : length === 0 ? 'No line matches' : `${length} lines match`;
  if (end >= size) return `${found} in the whole log${live ? ' so far' : ''}.`;
  return `${found} in the first ${formatBytes(end)} of ${formatBytes(size)}${length < ENOUGH ? '…' : '.'}`;
}

function Marked({ text, query }: { text: string; query: string }): ReactNode {
  const at = Math.max(0, text.toLowerCase().indexOf(query.toLowerCase()));
  return (
    <span>
      {text.slice(0, at)}
      <mark>{text.slice(at, at + query.length)}</mark>
      {text.slice(at + query.length)}
    </span>
  );
}

/** The lines of a whole log that hold a text. The extension reads it, a part at a time. */
export function LogMatches({ runId, logKey, query, live, open }: MatchesProps): ReactNode {
  const [found, setFound] = useState<LogSearch>();
  useEffect(() => {
    let stopped = false;
    async function search(): Promise<void> {
      for (let all: LogSearch = { lines: [], end: 0, size: 1 }; all.end < all.size && all.lines.length < ENOUGH;) {
        const next = await host.searchLog(runId, logKey, query, all.end);
        if (stopped) return;
        setFound((all = { ...next, lines: [...all.lines, ...next.lines] }));
      }
    }
    const pause = setTimeout(() => void search().catch(notify), TYPING_PAUSE_MS);
    return () => {
      stopped = true;
      clearTimeout(pause);
    };
  }, [runId, logKey, query, live]);
  return (
    <>
      <p className="help" aria-live="polite">
        {found ? coverage(found, live) : 'Searching…'}
      </p>
      {!!found?.lines.length && (
        <ul className="pane rows matches" aria-label="Matching lines">
          {found.lines.map(({ offset, text }) => (
            <li key={offset}>
              <button title="Show in the log" onClick={() => open(offset)}>
                <Marked text={text} query={query} />
              </button>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
