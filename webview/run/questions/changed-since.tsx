import { useEffect, useRef, useState, type ReactNode } from 'react';
import { branchText, filesTitle, isUnchanged, type SinceAsked } from '../../../src/model/run/since-asked.ts';

const SHORTEST_PAUSE_MS = 2000;
/** Each look runs `git status`, so a pause is this many times as long as the look took. */
const PAUSE_PER_LOOK = 30;
const MOST_OPEN = 5;

export type Look = () => Promise<SinceAsked | undefined>;

/** Looks again now and then, and at once when the person comes back to the page. */
function useSinceAsked(id: string, look: Look): SinceAsked | undefined {
  const [seen, setSeen] = useState<{ id: string; changes: SinceAsked }>();
  const latest = useRef(look);
  useEffect(() => {
    latest.current = look;
  });
  useEffect(() => {
    const gone = new AbortController();
    let timer: ReturnType<typeof setTimeout> | undefined;
    let looking = false;
    async function update(): Promise<void> {
      if (looking) return;
      looking = true;
      clearTimeout(timer);
      const began = performance.now();
      const changes = document.hidden ? undefined : await latest.current().catch(() => undefined);
      looking = false;
      if (gone.signal.aborted) return;
      if (changes) setSeen({ id, changes });
      timer = setTimeout(
        () => void update(),
        Math.max(SHORTEST_PAUSE_MS, (performance.now() - began) * PAUSE_PER_LOOK),
      );
    }
    void update();
    window.addEventListener('focus', () => void update(), { signal: gone.signal });
    document.documentElement.addEventListener('pointerenter', () => void update(), { signal: gone.signal });
    return () => {
      gone.abort();
      clearTimeout(timer);
    };
  }, [id]);
  return seen?.id === id ? seen.changes : undefined;
}

/** Tells what has changed since a question was asked. */
export function ChangedSince({ id, look }: { id: string; look: Look }): ReactNode {
  const changes = useSinceAsked(id, look);
  if (!changes || isUnchanged(changes)) return null;
  const { files, count, branch } = changes;
  return (
    <div className="changed-since" role="note">
      {branch && <strong>{branchText(branch)}</strong>}
      {count > 0 && (
        <details open={count <= MOST_OPEN}>
          <summary>{filesTitle(count)}</summary>
          <div className="changed-files">
            {files.map((file) => (
              <code key={file}>{file}</code>
            ))}
            {count > files.length && <span>and {count - files.length} more</span>}
          </div>
        </details>
      )}
    </div>
  );
}
