import type { ReactNode } from 'react';
import { Button, Icon } from '../controls.tsx';
import { notify, useCanvas } from '../store.ts';
import { drawAsItRan } from './definition.ts';
import { canRerun, rerun } from './repairs.ts';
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
  return (
    <div className="banner">
      <Icon name="error" />
      <p>{error}</p>
      {rerunnable && <Button icon="debug-rerun" label="Rerun from the failure" onClick={rerun} />}
    </div>
  );
}
