import {
  condition,
  defineSignal,
  getExternalWorkflowHandle,
  ParentClosePolicy,
  setHandler,
  startChild,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import { names, WORKFLOW_TYPE, type FiringInput, type RunInput } from '../contract.ts';

/**
 * What a Temporal Schedule starts. It gives the run an id and a time of its own, and lasts for as long as the run is to
 * block the next, which is what the schedule's overlap policy looks at.
 */
export async function batonFiring({ run, outlastsQuestions }: FiringInput): Promise<void> {
  let over = false;
  setHandler(defineSignal(names.waits), () => void (over ||= !outlastsQuestions));
  const start = { ...run.start, runId: uuid4(), startedAt: new Date().toISOString() };
  const child = await startChild(WORKFLOW_TYPE, {
    workflowId: start.runId,
    args: [{ ...run, start } satisfies RunInput],
    parentClosePolicy: ParentClosePolicy.ABANDON,
  });
  const ended = child.result().catch(() => undefined);
  void ended.then(() => (over = true));
  // A cancel reaches the run by itself, and the next must wait for its `finally`.
  await condition(() => over).catch(() => ended);
}

/** A run that waits for a person does not block its schedule's next firing. */
export function releaseFiring(): void {
  const { parent } = workflowInfo();
  if (parent)
    getExternalWorkflowHandle(parent.workflowId)
      .signal(names.waits)
      .catch(() => undefined);
}
