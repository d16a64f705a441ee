import type { MouseEvent, ReactNode } from 'react';
import type { Side } from '../src/language/edit/text/merge-lines.ts';
import { Button, Icon } from './controls.tsx';
import { changeInEditor } from './document.ts';
import { host } from './host.ts';
import { useCanvas } from './store.ts';

const merge = (winner: Side) => (): void => changeInEditor(() => host.mergeDisk(winner));

/** A click on a button leaves the focus in the field that is being typed in. */
const keepFocus = (event: MouseEvent): void =>
  void ((event.target as Element).closest('button') && event.preventDefault());

/** Says that the file has changed on disk under unsaved edits, and lets the person choose where the two disagree. */
export function DiskBanner(): ReactNode {
  const conflicts = useCanvas((state) => state.diskChange?.conflicts);
  if (!conflicts) return null;
  if (conflicts.length === 0)
    return (
      <div className="banner" onMouseDown={keepFocus}>
        <Icon name="git-merge" />
        <p>The file was changed on disk, apart from your unsaved edits. Saving keeps both.</p>
        <Button label="Merge now" onClick={merge('mine')} />
      </div>
    );
  const linesOf = (side: Side): string => conflicts.map((sides) => sides[side] || '(removed)\n').join('…\n');
  return (
    <div className="banner disk-conflict" role="alert" onMouseDown={keepFocus}>
      <Icon name="warning" />
      <div>
        <p>You and the file on disk changed the same lines. All other changes are kept.</p>
        <pre tabIndex={0}>{linesOf('mine')}</pre>
        <Button label="Keep mine" onClick={merge('mine')} />
        <pre tabIndex={0}>{linesOf('theirs')}</pre>
        <Button label="Use theirs" onClick={merge('theirs')} />
      </div>
    </div>
  );
}
