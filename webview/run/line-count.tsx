import { useEffect, useState, type ReactNode } from 'react';
import { count } from '../../src/model/format.ts';
import type { ChangeCount } from '../../src/model/run/checkpoints.ts';
import type { Key } from '../../src/model/run/keys.ts';
import { host } from '../host.ts';
import { notify } from '../store.ts';
import { useRun } from './run-store.ts';

export function Lines({ insertions, deletions }: ChangeCount): ReactNode {
  return (
    <span className="lines">
      <ins>+{insertions}</ins> <del>−{deletions}</del>
    </span>
  );
}

/** The lines that a step or a round has changed, read again whenever `progress` changes. A click opens the diff. */
export function LineCount({ of, name, progress }: { of: Key; name: string; progress: unknown }): ReactNode {
  const runId = useRun((run) => (run.facts?.checkpoints ? run.runId : undefined));
  const [found, setFound] = useState<{ subject: string; counts?: ChangeCount }>();
  const subject = `${runId} ${of}`;
  useEffect(() => {
    let isCurrent = true;
    // The files of a run on Temporal may be on another machine.
    if (runId)
      host.changeCounts(runId, [of]).then(
        (all) => isCurrent && setFound({ subject, counts: all[of] }),
        () => undefined,
      );
    return () => void (isCurrent = false);
  }, [runId, of, subject, progress]);
  const counts = found?.subject === subject && found.counts;
  if (!runId || !counts) return null;
  return (
    <button
      className="line-count nodrag nopan nokey"
      aria-label={`Changes by ${name}: +${counts.insertions} −${counts.deletions}`}
      title={`${count(counts.files, 'file')} changed. Click to see the diff.`}
      onClick={(event) => {
        event.stopPropagation();
        if (event.detail < 2) host.showStepChanges(runId, { step: of }).catch(notify);
      }}
      onDoubleClick={(event) => event.stopPropagation()}
    >
      <Lines {...counts} />
    </button>
  );
}
