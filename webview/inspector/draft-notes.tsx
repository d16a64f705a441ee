import type { ReactNode } from 'react';
import { Button } from '../controls.tsx';
import { useCanvas } from '../store.ts';
import type { DraftState } from './draft.ts';
import { useForm } from './form-context.ts';

interface NotesProps extends DraftState {
  /** What the file has. */
  text: string;
  resolve: (keep: 'typed' | 'file') => void;
}

function Waiting(): ReactNode {
  const broken = useCanvas((state) => state.phase === 'broken');
  const { gone } = useForm();
  const once = broken ? 'its text is mended' : gone ? 'the step is back' : 'it can be edited';
  return (
    <p className="fault" data-severity="warning" role="status">
      This goes into the file once {once}. If you close this tab first, it moves to an editor of its own.
    </p>
  );
}

/** Why what a box shows is not in the file. */
export function DraftNotes({ text, refusal, waiting, conflict, resolve }: NotesProps): ReactNode {
  if (conflict)
    return (
      <div className="conflict" role="alert">
        <p>This field was {text ? 'changed in the file as you typed, to:' : 'emptied in the file as you typed.'}</p>
        {text && <pre className="summary">{text}</pre>}
        <div className="adders">
          <Button label="Keep mine" onClick={() => resolve('typed')} />
          <Button label="Use theirs" onClick={() => resolve('file')} />
        </div>
      </div>
    );
  if (waiting) return <Waiting />;
  return (
    refusal && (
      <p className="fault" role="status">
        {refusal} Escape discards it.
      </p>
    )
  );
}
