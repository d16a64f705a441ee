import type { StepView } from '../model/run/fold-run.ts';

/** Whether a step has a chat in OpenCode that can be opened. */
export function hasSession({ tries }: StepView): boolean {
  return tries.some(({ handle }) => handle?.sessionId !== undefined);
}
