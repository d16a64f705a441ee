import type { App } from '../../app/api.ts';
import { codeOf } from '../../model/errors.ts';
import type { StepView } from '../../model/run/fold-run.ts';

/** Follows a reused step back to the run that ran it. There is no `step` where a run on the way has been deleted. */
export function originFinder(app: App): (runId: string, step: StepView) => Promise<{ runId: string; step?: StepView }> {
  const earlier = new Map<string, string>();
  return async (runId, reused) => {
    let step: StepView | undefined = reused;
    while (step?.detail?.reused) {
      if (!earlier.has(runId)) earlier.set(runId, (await app.run(runId)).rerunOf!);
      runId = earlier.get(runId)!;
      step = await app.step(runId, reused.key).catch((error: unknown) => {
        if (codeOf(error) !== 'unknown-run') throw error;
        return undefined;
      });
    }
    return { runId, step };
  };
}
