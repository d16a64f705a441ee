import { hasEnded } from '../model/run/events.ts';
import type { StepView } from '../model/run/fold-run.ts';

/** Whether a step's agent is at work, so that it can be sent a message. */
export function isListening({ status, tries }: StepView): boolean {
  const last = tries.at(-1);
  return last?.listens === true && !last.outcome && !hasEnded(status);
}

/** Whether a step has a chat in OpenCode that can be opened. */
export function hasSession({ tries }: StepView): boolean {
  return tries.some(({ handle }) => handle?.sessionId !== undefined);
}
