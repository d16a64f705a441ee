import { useEffect, useLayoutEffect, useRef, useState, type ReactNode } from 'react';
import type { TryView } from '../../src/model/fold-run.ts';
import { Button } from '../controls.tsx';
import { host } from '../host.ts';
import { notify } from '../store.ts';

/** The page holds only the end of a log, however long it grows. */
const TAIL = 100_000;
const POLL_MS = 200;
// eslint-disable-next-line no-control-regex -- terminal colours start with the escape character
const COLOURS = /\u001b\[[\d;?]*[A-Za-z]/g;

function useTail(runId: string, key: string, live: boolean): { text: string; cut: boolean } {
  const [tail, setTail] = useState({ text: '', cut: false });
  useEffect(() => {
    let stopped = false;
    async function read(): Promise<void> {
      let [text, from, cut] = ['', -TAIL, false];
      while (!stopped) {
        const chunk = await host.log(runId, key, from);
        if (stopped) return;
        text = (from < 0 ? '' : text) + chunk.text;
        cut ||= (from < 0 && chunk.start > 0) || text.length > TAIL;
        text = text.slice(-TAIL);
        if (chunk.text) setTail({ text, cut });
        if (!live) return;
        from = chunk.size - chunk.end > TAIL ? -TAIL : chunk.end;
        await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      }
    }
    read().catch(notify);
    return () => void (stopped = true);
  }, [runId, key, live]);
  return tail;
}

/** A try's log as it streams. It keeps to the end unless the reader has scrolled up. */
export function Log({ runId, attempt }: { runId: string; attempt: TryView }): ReactNode {
  const { text, cut } = useTail(runId, attempt.key, attempt.endedAt === undefined);
  const view = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (atEnd.current) view.current?.scrollTo(0, view.current.scrollHeight);
  }, [text]);
  if (!text) return null;
  return (
    <section>
      <h3>
        {cut ? 'End of the log' : 'Log'}
        <Button
          look="icon"
          icon="go-to-file"
          label="Open the whole log"
          onClick={() => void host.openLog(runId, attempt.key).catch(notify)}
        />
      </h3>
      <pre
        ref={view}
        role="log"
        aria-label="Log"
        tabIndex={0}
        onScroll={({ currentTarget: log }) => (atEnd.current = log.scrollHeight - log.scrollTop - log.clientHeight < 8)}
      >
        {text.replace(COLOURS, '')}
      </pre>
    </section>
  );
}
