import type { ReactNode } from 'react';
import { holdSentence } from '../../src/views/waiting-words.ts';
import { Button, Icon } from '../controls.tsx';
import { reveal } from './follow.ts';
import { useRun } from './run-store.ts';

/** Says why a run that has not ended is not simply at work. A question has its own card. */
export function HoldBanner(): ReactNode {
  const step = useRun((run) => run.heldStep);
  const cancelling = useRun((run) => run.cancelling && run.status === 'running');
  const words = cancelling
    ? 'Cancelling. The run ends once its steps have stopped, and its clean-up is done.'
    : step?.held && holdSentence(step.held);
  if (!words) return null;
  return (
    <div className="banner">
      <Icon name={cancelling ? 'circle-slash' : 'watch'} />
      <p>{words}</p>
      {step && !cancelling && <Button label="Show the step" onClick={() => reveal(step.key)} />}
    </div>
  );
}
