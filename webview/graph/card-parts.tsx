import type { ReactNode } from 'react';
import { isBranch, type Box } from '../../src/diagram/diagram.ts';
import { isError } from '../../src/model/errors.ts';
import { asText, member } from '../../src/model/json.ts';
import { Button, Icon } from '../controls.tsx';
import { pinOf, usePins } from '../run/rerun.ts';
import { useCanvas } from '../store.ts';
import { addCase } from './cases.ts';
import { boxAt } from './editing-state.ts';
import { addInside } from './gestures.ts';

export function Badges({ box: { id, fields } }: { box: Box }): ReactNode {
  // Each check creates new objects, so they are compared as text to avoid a needless render.
  const problems = useCanvas((state) =>
    state.problems
      .get(id)
      ?.map(({ message }) => message)
      .join('\n'),
  );
  const broken = useCanvas((state) => state.problems.get(id)?.some(isError));
  const pinned = usePins((pins) => pinOf(id, pins));
  const past = useCanvas((state) => state.past);
  const attempts = member(fields.retry, 'attempts');
  return (
    <span className="badges">
      {fields.condition !== undefined && <Icon name="git-branch" label={`Only if ${asText(fields.condition)}`} />}
      {attempts !== undefined && <Icon name="debug-restart" label={`Up to ${asText(attempts)} tries`} />}
      {fields.failOnError === false && <Icon name="debug-continue" label="The run goes on if it fails" />}
      {fields.background === true && <Icon name="radio-tower" label="It keeps running until the run ends" />}
      {pinned && !past && <Icon name="pinned" label="Its output is pinned" />}
      {problems && <Icon name={broken ? 'error' : 'warning'} label={problems} />}
    </span>
  );
}

export function AddInside({ box, name }: { box: Box; name: string }): ReactNode {
  const editable = useCanvas((state) => state.phase === 'ready');
  if (!editable) return null;
  if (isBranch(box))
    return (
      <Button look="icon" icon="add" label={`Add a case to ${name}`} onClick={() => void addCase(boxAt(box.id)!)} />
    );
  if (!box.innerList) return null;
  return <Button look="icon" icon="add" label={`Add to ${name}`} onClick={() => addInside(boxAt(box.id)!)} />;
}

export function EmptyHint(): ReactNode {
  const editable = useCanvas((state) => state.phase === 'ready');
  return <p className="empty-hint">{editable ? 'Drop a step here, or choose +' : 'No steps'}</p>;
}
