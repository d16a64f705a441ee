import { useEffect, useMemo, useState } from 'react';
import type { SampleSource } from '../../src/views/samples.ts';
import { usePins } from '../run/rerun.ts';
import { useRun, useStepView } from '../run/run-store.ts';
import { useCanvas } from '../store.ts';

/** Long enough that a run of keys, or of a run's events, asks once. */
const PAUSE_MS = 120;

/** The step that a box shows or, where it has none, the nearest around it, which is in the same items and rounds. */
function shownKeyOf(boxId: string | undefined): string | undefined {
  if (boxId === undefined) return undefined;
  return useRun.getState().shown.get(boxId)?.key ?? shownKeyOf(useCanvas.getState().boxes.get(boxId)?.parent);
}

/** Where a box takes its samples from. Undefined until the workflow's id is known. */
export function sampleSourceOf(boxId: string): SampleSource | undefined {
  const { entry, past } = useCanvas.getState();
  const { runId } = useRun.getState();
  return entry && { workflowId: entry.id, runId, key: shownKeyOf(boxId), asItRan: past };
}

/** A new object whenever the samples may have changed. */
export function useSampleSource(boxId: string): SampleSource | undefined {
  const workflow = useCanvas(({ entry, past }) => `${entry?.id} ${past}`);
  const runs = useRun(({ runId, status, runs: [latest] }) => `${runId} ${status} ${latest?.runId} ${latest?.status}`);
  const view = useStepView(boxId);
  const key = useRun(() => shownKeyOf(boxId));
  const pins = usePins((state) => state.labels);
  return useMemo(
    () => ({ source: sampleSourceOf(boxId), changesWith: [workflow, runs, view, key, pins] }),
    [boxId, workflow, runs, view, key, pins],
  ).source;
}

/**
 * The answer to `ask`, which is called after a pause and so never delays a key. The last answer stays until the next has
 * come. A failure gives undefined, since samples are only a help.
 */
export function useAnswer<Answer>(ask: (() => Promise<Answer>) | undefined): Answer | undefined {
  const [answer, setAnswer] = useState<Answer>();
  useEffect(() => {
    let wanted = true;
    const take = (next: Answer | undefined): void => void (wanted && setAnswer(next));
    const pause = setTimeout(() => void (ask ? ask().then(take, () => take(undefined)) : take(undefined)), PAUSE_MS);
    return () => {
      wanted = false;
      clearTimeout(pause);
    };
  }, [ask]);
  return ask && answer;
}
