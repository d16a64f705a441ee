import type { ReactNode } from 'react';
import type { StepView } from '../../src/model/run/fold-run.ts';
import { progressOf } from '../../src/views/progress.ts';
import { useCanvas } from '../store.ts';
import { runTree } from './follow.ts';
import { useRun } from './run-store.ts';

export function ProgressBar(props: { done: number; failed: number; total: number; running: boolean }): ReactNode {
  const { done, failed, total, running } = props;
  const share = (items: number): { width: string } => ({ width: `${(100 * items) / total}%` });
  return (
    <div className="progress" aria-hidden>
      <span data-tone={running ? 'running' : 'completed'} style={share(done - failed)} />
      <span data-tone="failed" style={share(failed)} />
    </div>
  );
}

/** An iterator's progress, on its box. */
export function Progress({ boxId, view, total }: { boxId: string; view: StepView; total: number }): ReactNode {
  const width = useCanvas(({ boxes }) => [...boxes.values()].filter(({ parent }) => parent === boxId).length);
  useRun();
  const counted = progressOf(runTree().childrenOfLatestTry(view.key), width);
  const [done, failed] = [view.status === 'completed' ? total : counted.done, counted.failed];
  const words = `${done} of ${total}${failed > 0 ? `, ${failed} failed` : ''}`;
  return (
    <>
      <span className="usage">{words}</span>
      <ProgressBar done={done} failed={failed} total={total} running={view.status === 'running'} />
    </>
  );
}
