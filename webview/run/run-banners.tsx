import type { ReactNode } from 'react';
import { count } from '../../src/model/format.ts';
import { failuresMark } from '../../src/views/labels.ts';
import { firstFailure, firstPassedFailure } from '../../src/views/phases.ts';
import { Button, Icon } from '../controls.tsx';
import { host } from '../host.ts';
import { notify, useCanvas } from '../store.ts';
import { drawAsItRan } from './definition.ts';
import { reveal, runTree } from './follow.ts';
import { canRerun, rerun, rerunRun } from './rerun.ts';
import { useRun } from './run-store.ts';

const STANDINGS = {
  gone: { text: 'This is the workflow as it ran. Its file is gone, so it is read-only.', label: undefined },
  same: { text: 'This is the workflow as it ran, read-only.', label: 'Back to the file' },
  changed: {
    text: 'This is the workflow as it ran, read-only. The file has changed since.',
    label: 'Back to the file',
  },
  edited: { text: 'The file has been edited since this run.', label: 'Show as it ran' },
};

export function DefinitionBanner(): ReactNode {
  const file = useRun((run) => run.facts?.file);
  const past = useCanvas((state) => state.past);
  if (!file || (file === 'same' && !past)) return null;
  const { text, label } = STANDINGS[past || file === 'gone' ? file : 'edited'];
  return (
    <div className="banner">
      <Icon name="history" />
      <p>{text}</p>
      {label && <Button label={label} onClick={() => void drawAsItRan(!past).catch(notify)} />}
    </div>
  );
}

export function FailureBanner(): ReactNode {
  const error = useRun((run) => (run.status === 'failed' ? run.error : undefined));
  const rerunnable = useRun(canRerun);
  if (!error) return null;
  const failed = firstFailure(runTree().all());
  return (
    <div className="banner">
      <Icon name="error" />
      <p className={failed && 'brief'}>{error}</p>
      {failed && <Button label="Show the step" onClick={() => reveal(failed.key)} />}
      {rerunnable && <Button icon="debug-rerun" label="Rerun from the failure" once onClick={rerun} />}
    </div>
  );
}

/** A run that failed says that instead. */
export function PassedFailuresBanner(): ReactNode {
  const failures = useRun((run) => (run.status === 'failed' ? undefined : run.failures));
  if (!failures) return null;
  // Only on a click, since a repeat may add a failure in each of thousands of rounds.
  function showFirst(): void {
    const first = firstPassedFailure(runTree().all());
    if (first) reveal(first.key);
  }
  return (
    <div className="banner">
      <Icon name="warning" />
      <p>This run {failuresMark({ failures }, 'full')}, so its work may be incomplete.</p>
      <Button label={failures > 1 ? 'Show the first' : 'Show the step'} onClick={showFirst} />
    </div>
  );
}

/** After a trial succeeds, this offers to rerun the run whose inputs it had, if that failed. */
export function TrialBanner(): ReactNode {
  const tried = useRun(({ status, facts }) =>
    status === 'completed' && facts?.file !== 'gone' ? facts?.tried : undefined,
  );
  const failed = useRun(({ facts }) => facts?.repairs);
  if (tried === undefined) return null;
  return (
    <div className="banner">
      <Icon name="beaker" />
      <p>Only “{tried}” ran. Any steps before it were given earlier outputs.</p>
      {failed && <Button icon="debug-rerun" label="Rerun the failed run" once onClick={() => rerunRun(failed)} />}
    </div>
  );
}

export function UndoBanner(): ReactNode {
  const { runId, left } = useRun();
  if (!runId || !left?.undoable?.files) return null;
  const { files, isUndone } = left.undoable;
  const act = (): void => void host.onKeptWork(isUndone ? 'redoRun' : 'undoRun', runId).catch(notify);
  return (
    <section className="banner" aria-label="Changes in your folder">
      <Icon name="diff-multiple" />
      <p>
        {isUndone
          ? 'Changes of this run have been undone.'
          : `This run changed ${count(files, 'file')} in your folder.`}
      </p>
      <Button icon={isUndone ? 'redo' : 'discard'} label={isUndone ? 'Redo' : 'Undo Run…'} once onClick={act} />
    </section>
  );
}
