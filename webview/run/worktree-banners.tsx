import type { ReactNode } from 'react';
import { count } from '../../src/model/format.ts';
import { hasEnded } from '../../src/model/run/events.ts';
import { worktreeKey } from '../../src/model/run/keys.ts';
import type { KeptAction } from '../../src/vscode/canvas/protocol.ts';
import { Button, Icon } from '../controls.tsx';
import { host } from '../host.ts';
import { notify } from '../store.ts';
import { reveal, runTree } from './follow.ts';
import { useRun } from './run-store.ts';

const ACTIONS: { action: KeptAction; label: string; icon: string }[] = [
  { action: 'reviewChanges', label: 'Review Changes', icon: 'diff-multiple' },
  { action: 'openWorktree', label: 'Open in New Window', icon: 'empty-window' },
  { action: 'mergeRun', label: 'Merge…', icon: 'git-merge' },
  { action: 'discardRun', label: 'Discard…', icon: 'discard' },
];

/** Where the run works, and the ways on from the worktrees that it has left. */
export function WorktreeBanner(): ReactNode {
  const { runId, status, left } = useRun();
  if (!runId || !left) return null;
  const { branch, kept, artifacts } = left;
  const files = artifacts.files.length;
  if (!branch && !kept && files === 0) return null;
  const ended = status !== undefined && hasEnded(status);
  const name = <code>{kept?.[0] ?? branch}</code>;
  const isSettingUp = runTree().at(worktreeKey('setup'))?.status === 'running';
  let words: ReactNode = 'This run has written files outside git.';
  if (kept) words = <>The work is kept on {kept.length === 1 ? name : `${kept.length} branches`}.</>;
  else if (branch && ended) words = <>This run worked on {name}, and has no worktree left.</>;
  else if (branch)
    words = (
      <>
        {isSettingUp ? 'Setting up' : 'Working in'} a worktree, on {name}.
      </>
    );
  return (
    <section className="banner worktree" aria-label="Worktree">
      <Icon name={branch || kept ? 'git-branch' : 'files'} />
      <p>{words}</p>
      {isSettingUp && <Button label="Show the log" onClick={() => reveal(worktreeKey('setup'))} />}
      {files > 0 && (
        <Button icon="files" label={count(files, 'artifact')} onClick={() => reveal(worktreeKey('open'))} />
      )}
      {kept && (
        <div className="actions">
          {ACTIONS.map(({ action, ...look }) => (
            <Button key={action} {...look} once onClick={() => void host.onKeptWork(action, runId).catch(notify)} />
          ))}
        </div>
      )}
    </section>
  );
}
