import { lazy, Suspense, type ReactNode } from 'react';
import type { PlaybookCard } from '../../src/vscode/playbooks/protocol.ts';
import { Button } from '../controls.tsx';
import { StatusIcon } from '../run/status.tsx';
import { host } from './state.ts';

const Markdown = lazy(() => import('../run/output/markdown.tsx'));

export function LatestRun({ card, trusted }: { card: PlaybookCard; trusted: boolean }): ReactNode {
  const { latest } = card;
  return (
    <div className="latest">
      <h3>Latest run</h3>
      <p className="outcome" role="status">
        {latest && (
          <span aria-hidden>
            <StatusIcon status={latest.status} />
          </span>
        )}
        {latest && <strong>{latest.words}</strong>}
        <span className="muted">{latest?.about ?? 'It has not run yet.'}</span>
      </p>
      {(latest?.error ?? latest?.summary) && (
        <div className="markdown" role="group" aria-label="Summary" tabIndex={0}>
          {latest?.error ?? (
            <Suspense>
              <Markdown text={latest?.summary ?? ''} openLink={(address) => void host.openLink(address)} />
            </Suspense>
          )}
        </div>
      )}
      {latest && (
        <div className="actions">
          <Button
            icon="comment-discussion"
            label="Open Latest Run"
            title="Open the chat of this run"
            disabled={!trusted || !latest.hasChat}
            onClick={() => void host.openRun(card, latest.runId)}
          />
          <Button
            icon="type-hierarchy-sub"
            label="Show on Canvas"
            onClick={() => void host.showRun(card, latest.runId)}
          />
        </div>
      )}
    </div>
  );
}
