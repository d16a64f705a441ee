import { withDeadline } from './calls.ts';
import type { Link } from './connection.ts';
import { WORKFLOW_TYPE, type RunInput } from './contract.ts';

const MOST_ENDED = 200;

/** The task queue's runs that are open, and the latest of those that started after `since`. Oldest first. */
export async function listRuns(link: Link, since: number): Promise<string[]> {
  const { namespace, queue } = link.cluster;
  const ours = `WorkflowType = '${WORKFLOW_TYPE}' AND TaskQueue = ${JSON.stringify(queue)}`;
  const query = `${ours} AND (ExecutionStatus = 'Running' OR StartTime > '${new Date(since).toISOString()}')`;
  const found: { id: string; at: number; open: boolean }[] = [];
  let nextPageToken: Uint8Array | undefined;
  do {
    const request = { namespace, query, nextPageToken };
    const page = await withDeadline(link, () => link.client.workflowService.listWorkflowExecutions(request));
    for (const { execution, startTime, closeTime } of page.executions)
      found.push({
        id: execution!.workflowId!,
        at: Number(startTime!.seconds) + (startTime!.nanos ?? 0) / 1e9,
        open: !closeTime,
      });
    ({ nextPageToken } = page);
  } while (nextPageToken.length > 0);
  found.sort((one, other) => one.at - other.at);
  const ended = new Set(found.filter(({ open }) => !open).slice(-MOST_ENDED));
  return [...new Set(found.filter((run) => run.open || ended.has(run)).map(({ id }) => id))];
}

/** What a run was started with. It needs the key and the store, but no worker. */
export async function inputOf(link: Link, workflowId: string): Promise<RunInput> {
  const { client, cluster } = link;
  const request = { namespace: cluster.namespace, execution: { workflowId }, maximumPageSize: 1 };
  const { history } = await withDeadline(link, () => client.workflowService.getWorkflowExecutionHistory(request));
  const { payloadCodecs, payloadConverter } = client.options.loadedDataConverter;
  const [plain] = await payloadCodecs[0]!.decode(
    history!.events![0]!.workflowExecutionStartedEventAttributes!.input!.payloads!,
  );
  return payloadConverter.fromPayload<RunInput>(plain!);
}
