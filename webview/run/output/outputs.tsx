import { lazy, Suspense, useEffect, useState, type ReactNode } from 'react';
import { hasEnded } from '../../../src/model/run/events.ts';
import type { StepView } from '../../../src/model/run/fold-run.ts';
import { hasSession } from '../../../src/views/has-session.ts';
import { templateOf, type Peek } from '../../../src/views/output-page.ts';
import { host } from '../../host.ts';
import { notify } from '../../store.ts';
import { Diff } from './diff.tsx';
import { Findings } from './findings.tsx';
import { JsonTree, Rest } from './json-tree.tsx';

const Markdown = lazy(() => import('./markdown.tsx'));

type Peeks = Record<'all' | 'response' | 'diff', Peek | undefined>;

interface OutputsProps {
  runId: string;
  view: StepView;
  /** An earlier try is shown, which has no outputs. */
  hidden: boolean;
  /** The try's details, shown between the answer or findings and the raw outputs. */
  children: ReactNode;
}

export function Outputs({ runId, view, hidden, children }: OutputsProps): ReactNode {
  const { key } = view;
  const wanted = !hidden && hasEnded(view.status);
  const [peeks, setPeeks] = useState<Peeks>();
  useEffect(() => {
    if (!wanted) return;
    Promise.all([[], ['response'], ['diff']].map((path) => host.peek(runId, key, path, 0))).then(
      ([all, response, diff]) => setPeeks({ all, response, diff }),
      notify,
    );
  }, [runId, key, wanted]);
  const { all, response, diff } = (wanted && peeks) || {};
  const names = all?.kind === 'map' ? all.entries.map(([name]) => name) : [];
  // A step that did not run has no session to tell that it is an agent's.
  const isAgent = hasSession(view) || names.includes('sessionId');
  return (
    <>
      {(names.includes('findings') || names.includes('problems')) && <Findings runId={runId} stepKey={key} />}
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
      {children}
      {all?.kind === 'map' && all.size > 0 && (
        <section aria-label="Outputs">
          <JsonTree
            heading="Outputs"
            label="Output"
            top={all}
            peek={(path, from) => host.peek(runId, key, path, from)}
            copy={(path) => host.copyOutput(runId, key, path)}
            templateAt={(path) => templateOf('steps', [view.id, ...path])}
          />
          {diff?.kind === 'text' && diff.text && (
            <>
              <h3>Changes</h3>
              <Diff text={diff.text} />
              <Rest of={diff} />
            </>
          )}
        </section>
      )}
    </>
  );
}
