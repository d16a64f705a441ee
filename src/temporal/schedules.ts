import type { ScheduleSpec } from '@temporalio/client';
import type { Trigger } from '../model/workflow/triggers.ts';
import { withDeadline } from './calls.ts';
import type { Link } from './connection.ts';
import { FIRING_TYPE, type FiringInput, type RunInput } from './contract.ts';
import { isMissing } from './errors.ts';

const overlaps = { skip: 'SKIP', queue: 'BUFFER_ALL', restart: 'CANCEL_OTHER', parallel: 'ALLOW_ALL' } as const;

export interface Publication {
  scheduleId: string;
  spec: ScheduleSpec;
  overlap: Trigger['overlap'];
  run: RunInput;
}

const unlessMissing = (error: unknown): void => {
  if (!isMissing(error)) throw error;
};

/** Creates a schedule. One that is there keeps its pause, and unless `replace` is set, all else. */
export async function publish(
  link: Link,
  { scheduleId, spec, overlap, run }: Publication,
  { paused, replace }: { paused: boolean; replace: boolean },
): Promise<void> {
  const args = [{ run, outlastsQuestions: overlap === 'restart' } satisfies FiringInput];
  const action = {
    type: 'startWorkflow',
    workflowType: FIRING_TYPE,
    workflowId: scheduleId,
    taskQueue: link.cluster.queue,
    args,
  } as const;
  // After an outage Temporal fires for each time that it missed, and only `skip` makes one run of those.
  const policies = { overlap: overlaps[overlap], catchupWindow: overlap === 'skip' ? '365 days' : '1 hour' } as const;
  const { schedule } = link.client;
  try {
    await withDeadline(link, () => schedule.create({ scheduleId, spec, action, policies, state: { paused } }));
  } catch (error) {
    if ((error as Error).name !== 'ScheduleAlreadyRunning') throw error;
    if (replace)
      await withDeadline(link, () =>
        schedule.getHandle(scheduleId).update(({ state }) => ({ spec, action, policies, state })),
      );
  }
}

export function withdraw(link: Link, scheduleId: string): Promise<void> {
  return withDeadline(link, () => link.client.schedule.getHandle(scheduleId).delete()).catch(unlessMissing);
}

export function setPaused(link: Link, scheduleId: string, paused: boolean): Promise<void> {
  return withDeadline(link, () => link.client.schedule.getHandle(scheduleId)[paused ? 'pause' : 'unpause']()).catch(
    unlessMissing,
  );
}
