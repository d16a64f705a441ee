import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { BatonError, messageOf } from '../model/errors.ts';
import type { Link } from './connection.ts';
import { names, type JournalPage } from './contract.ts';
import { isMissing, rootCause, statusOf } from './errors.ts';

const [CALL_MS, SLOW_QUERY_MS] = [8000, 1500];
const BUSY_PAUSE_MS = 100;
const [CANCELLED, DEADLINE_EXCEEDED, RESOURCE_EXHAUSTED] = [1, 4, 8];
const [WORKFLOW_TASKS, TASK_STARTED] = [1, 2];

/** The SDK never takes its listeners off a signal, so each piece of work gets a signal of its own. */
export async function abortable<Result>(
  { client }: Link,
  stop: AbortSignal,
  work: (over: AbortSignal) => Promise<Result>,
): Promise<Result> {
  stop.throwIfAborted();
  const own = new AbortController();
  const abort = (): void => own.abort();
  setMaxListeners(0, own.signal);
  stop.addEventListener('abort', abort);
  try {
    return await client.withAbortSignal(own.signal, () => work(own.signal));
  } finally {
    stop.removeEventListener('abort', abort);
    abort();
  }
}

export function withDeadline<Result>({ client }: Link, work: () => Promise<Result>): Promise<Result> {
  return client.withDeadline(Date.now() + CALL_MS, work);
}

/** The workers that have polled the task queue lately. Temporal remembers a worker for some minutes after its end. */
export async function workersOf(link: Link): Promise<string[]> {
  const { namespace, queue } = link.cluster;
  const request = { namespace, taskQueue: { name: queue }, taskQueueType: WORKFLOW_TASKS };
  const { pollers } = await withDeadline(link, () => link.client.workflowService.describeTaskQueue(request));
  return pollers.map(({ identity }) => identity ?? '');
}

export function noWorker({ cluster }: Link): BatonError {
  const place = `task queue "${cluster.queue}" at ${cluster.address}`;
  return new BatonError(
    'no-worker',
    `No worker answers on ${place}. Runs wait until "baton worker" is started in a checkout.`,
  );
}

/** Temporal cannot tell a worker that is busy from one that has just ended. */
function slowWorker({ cluster }: Link): BatonError {
  const place = `task queue "${cluster.queue}" at ${cluster.address}`;
  return new BatonError(
    'slow-worker',
    `The workers on ${place} are busy, or have just stopped. Runs go on once one is free, or "baton worker" is started.`,
  );
}

/** Whether a worker has started the run's pending workflow task, and that has not timed out. */
export async function hasStartedTask(link: Link, runId: string): Promise<boolean> {
  const { raw } = await withDeadline(link, () => link.client.workflow.getHandle(runId).describe());
  return Number(raw.pendingWorkflowTask?.state) === TASK_STARTED;
}

/** Why the last worker that was given a run failed its workflow task, such as a wrong key or store. */
async function failureOf(link: Link, workflowId: string): Promise<string | undefined> {
  const request = { namespace: link.cluster.namespace, execution: { workflowId }, maximumPageSize: 10 };
  const { history } = await withDeadline(link, () =>
    link.client.workflowService.getWorkflowExecutionHistoryReverse(request),
  );
  const last = history?.events?.find(
    (event) => event.workflowTaskFailedEventAttributes ?? event.workflowTaskCompletedEventAttributes,
  );
  const failure = last?.workflowTaskFailedEventAttributes?.failure;
  if (failure?.source !== 'TypeScriptSDK') return undefined;
  if (!failure.encodedAttributes) return failure.message ?? undefined;
  // A worker with another key or store encrypts its failure with that, and the error of decrypting it names the same cause.
  return link.dataConverter
    .payloadCodecs![0]!.decode([failure.encodedAttributes])
    .then(([opened]) => (JSON.parse(Buffer.from(opened!.data!).toString()) as { message: string }).message, messageOf);
}

/** Queries the run for the batches after `seq`, which needs a worker. */
export function queryJournal(link: Link, runId: string, seq: number, stop: AbortSignal): Promise<JournalPage> {
  return abortable(link, stop, (over) => {
    // While a run is busy Temporal holds one query for it, and refuses those of its other mirrors.
    const ask = (): Promise<JournalPage> =>
      link.client.workflow
        .getHandle(runId)
        .query<JournalPage, [number]>(names.news, seq)
        .catch((error: unknown) => {
          if (statusOf(error) !== RESOURCE_EXHAUSTED) throw error;
          return sleep(BUSY_PAUSE_MS, undefined, { signal: over }).then(ask);
        });
    const page = withDeadline(link, ask);
    const unserved = async (): Promise<JournalPage> => {
      await sleep(SLOW_QUERY_MS, undefined, { signal: over });
      if ((await workersOf(link)).length === 0) throw noWorker(link);
      return page;
    };
    return Promise.race([page, unserved()]).catch(async (error: unknown) => {
      const failure = await failureOf(link, runId).catch(() => undefined);
      if (failure)
        throw new BatonError('stuck', `Run ${runId} waits, because a worker cannot go on with it: ${failure}`);
      // Where the server sees the deadline pass first, it resets the call, which then reads as cancelled.
      const isLate =
        statusOf(error) === DEADLINE_EXCEEDED ||
        (statusOf(error) === CANCELLED && !over.aborted) ||
        /no poller|deadline exceeded/i.test(messageOf(rootCause(error)));
      if (!isLate) throw error;
      throw (await workersOf(link)).length > 0 ? slowWorker(link) : noWorker(link);
    });
  });
}

/** A run's position in its history, which changes with every event. It needs no worker. */
export async function markOf(link: Link, runId: string): Promise<{ mark: string; open: boolean }> {
  const about = await withDeadline(link, () => link.client.workflow.getHandle(runId).describe()).catch(
    (error: unknown) => {
      if (!isMissing(error)) throw error;
    },
  );
  if (!about) return { mark: 'missing', open: false };
  return { mark: `${about.runId} ${about.historyLength}`, open: about.status.name === 'RUNNING' };
}
