import type { ReactNode } from 'react';
import { isOfWorktree } from '../../../src/model/run/keys.ts';
import { Icon } from '../../controls.tsx';
import { host } from '../../host.ts';
import { notify } from '../../store.ts';
import { pressingFirst, runTree } from '../follow.ts';
import { StepRows } from '../inner-steps.tsx';
import { useRun } from '../run-store.ts';
import { RunStart } from './run-start.tsx';
import { Result } from './step-output.tsx';

function Artifacts({ runId }: { runId: string }): ReactNode {
  const artifacts = useRun((run) => run.left?.artifacts);
  if (!artifacts?.files.length) return null;
  return (
    <section aria-label="Artifacts">
      <h3>Artifacts</h3>
      <ul className="pane rows">
        {artifacts.files.map(({ path }) => (
          <li key={path}>
            <button title={`Open ${path}`} onClick={() => void host.openArtifact(runId, path).catch(notify)}>
              <Icon name="file" />
              <span className="name">{path}</span>
            </button>
          </li>
        ))}
      </ul>
      {artifacts.more && <p className="muted">There are more in {artifacts.dir}.</p>}
    </section>
  );
}

/** What belongs to the run and to none of its boxes: its inputs, its artifacts, and the steps of its worktree. */
export default function RunOutput({ runId }: { runId: string }): ReactNode {
  const { chosenKey } = useRun();
  const steps = runTree()
    .children()
    .filter(({ key }) => isOfWorktree(key));
  const view = steps.find(({ key }) => key === chosenKey) ?? pressingFirst(steps)[0];
  return (
    <>
      <RunStart runId={runId} />
      <Artifacts runId={runId} />
      {view && (
        <>
          <section aria-label="Steps of the worktree">
            <h3>Worktree</h3>
            <StepRows steps={steps} current={view} />
          </section>
          <Result key={`${runId} ${view.key}`} runId={runId} view={view} />
        </>
      )}
    </>
  );
}
