import { lazy, Suspense, useEffect, useState, type ReactNode } from 'react';
import type { StepView } from '../../src/model/fold-run.ts';
import { hasSession } from '../../src/model/has-session.ts';
import type { Peek } from '../../src/model/peek.ts';
import { host } from '../host.ts';
import { notify } from '../store.ts';
import { Diff } from './diff.tsx';
import { JsonTree, Rest } from './json-tree.tsx';

const Markdown = lazy(() => import('./markdown.tsx'));

type Peeks = Record<'all' | 'response' | 'diff', Peek | undefined>;

export function Outputs({ runId, view }: { runId: string; view: StepView }): ReactNode {
  const { key } = view;
  const [peeks, setPeeks] = useState<Peeks>();
  useEffect(() => {
    Promise.all([[], ['response'], ['diff']].map((path) => host.peek(runId, key, path, 0))).then(
      ([all, response, diff]) => setPeeks({ all, response, diff }),
      notify,
    );
  }, [runId, key]);
  const { all, response, diff } = peeks ?? {};
  if (all?.kind !== 'map' || all.size === 0) return null;
  // A step that did not run has no session to tell that it is an agent's.
  const isAgent = hasSession(view) || all.entries.some(([name]) => name === 'sessionId');
  return (
    <>
      {isAgent && response?.kind === 'text' && response.text && (
        <section aria-label="Answer">
          <h3>Answer</h3>
          <div className="pane markdown" tabIndex={0}>
            <Suspense fallback={response.text}>
              <Markdown text={response.text} openLink={(address) => void host.openLink(address).catch(notify)} />
            </Suspense>
            <Rest of={response} />
          </div>
        </section>
      )}
      <section aria-label="Outputs">
        <JsonTree runId={runId} view={view} top={all} />
        {diff?.kind === 'text' && diff.text && (
          <>
            <h3>Changes</h3>
            <Diff text={diff.text} />
            <Rest of={diff} />
          </>
        )}
      </section>
    </>
  );
}
