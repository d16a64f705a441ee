import { useEffect, useState, type ReactNode } from 'react';
import { count } from '../../../src/model/format.ts';
import type { StepChanges } from '../../../src/model/run/checkpoints.ts';
import type { StepView } from '../../../src/model/run/fold-run.ts';
import { namedTry } from '../../../src/model/run/keys.ts';
import { sharedNote } from '../../../src/views/checkpoints.ts';
import { Button, Icon } from '../../controls.tsx';
import { host } from '../../host.ts';
import { notify } from '../../store.ts';
import { Lines } from '../line-count.tsx';
import { useRun } from '../run-store.ts';

const ICONS = { added: 'diff-added', deleted: 'diff-removed', modified: 'diff-modified', renamed: 'diff-renamed' };

/** The files that a step changed. Of several tries, it shows the one with this `index`. */
export function ChangedFiles({ runId, view, index }: { runId: string; view: StepView; index: number }): ReactNode {
  const recorded = useRun(({ facts }) => facts?.checkpoints);
  const step = view.tries.length > 1 ? namedTry(view.key, index + 1) : view.key;
  const [changes, setChanges] = useState<StepChanges>();
  const endedAt = view.tries[index]?.endedAt;
  useEffect(() => {
    let isCurrent = true;
    const show = (found?: StepChanges): void => void (isCurrent && setChanges(found));
    if (recorded) host.stepChanges(runId, step).then(show, () => show());
    return () => void (isCurrent = false);
  }, [recorded, runId, step, view.status, endedAt]);
  if (!changes || (changes.files === 0 && !changes.warning)) return null;
  const open = (what: { path?: string; previous?: boolean } = {}): void =>
    void host.showStepChanges(runId, { step, ...what }).catch(notify);
  const files = changes.sets.flatMap((set) => set.files);
  const note = changes.warning ?? sharedNote(changes);
  return (
    <section aria-label="Changed files" className="changed-files">
      <header>
        <h3>{count(changes.files, 'file')} changed</h3>
        <Lines {...changes} />
        {changes.hasPrevious && (
          <Button
            look="icon"
            icon="git-compare"
            label="Compare with the previous try"
            once
            onClick={() => open({ previous: true })}
          />
        )}
        <Button look="icon" icon="diff-multiple" label="Open all changes" once onClick={() => open()} />
      </header>
      {note && <p className="muted">{note}</p>}
      <ul className="pane rows">
        {files.map(({ status, before, after }) => {
          const { path } = (after ?? before)!;
          return (
            <li key={path}>
              <button title={path} onClick={() => open({ path })}>
                <Icon name={ICONS[status]} label={status} />
                <span className="name">{path}</span>
              </button>
            </li>
          );
        })}
      </ul>
      {changes.files > files.length && <p className="muted">And {changes.files - files.length} more.</p>}
    </section>
  );
}
