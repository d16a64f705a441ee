import type { ReactNode } from 'react';
import { templateOf } from '../../../src/views/output-page.ts';
import { host } from '../../host.ts';
import { useRun } from '../run-store.ts';
import { JsonTree } from './json-tree.tsx';

/** What the shown run was started with, and on what. */
export function RunStart({ runId }: { runId: string }): ReactNode {
  const start = useRun((run) => run.left?.start);
  if (!start) return null;
  const { title, source, cause, startedAt, head, inputs } = start;
  const facts = {
    Title: title,
    Started: new Date(startedAt).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' }),
    From: cause ? `${source}: ${cause}` : source,
    Branch: head && (head.branch ?? 'None'),
    Commit: head?.commit?.slice(0, 12),
    Run: runId,
  };
  return (
    <>
      <section aria-label="Inputs">
        {inputs && 'entries' in inputs && inputs.size > 0 ? (
          // What was opened is dropped with the top, where a secret that is learnt late has been masked.
          <JsonTree
            key={runId + JSON.stringify(inputs)}
            heading="Inputs"
            label="Inputs"
            top={inputs}
            peek={(path, from) => host.peekInputs(runId, path, from)}
            copy={(path) => host.copyInput(runId, path)}
            templateAt={(path) => templateOf('inputs', path)}
          />
        ) : (
          <p className="muted">This run had no inputs.</p>
        )}
      </section>
      <dl className="run-facts">
        {Object.entries(facts).map(
          ([name, text]) =>
            text && (
              <div key={name}>
                <dt className="muted">{name}</dt>
                <dd>{text}</dd>
              </div>
            ),
        )}
      </dl>
    </>
  );
}
