import type { EffectHost } from '../effects/context.ts';
import { envFor } from '../effects/load.ts';
import { resolveInputs } from '../language/inputs.ts';
import { Supervisor, type StartOrder } from '../local/supervisor.ts';
import { BatonError } from '../model/errors.ts';
import { ClusterRuns } from './cluster-runs.ts';
import { checkReadiness } from './readiness.ts';
import type { Order } from './reruns.ts';
import { Retention } from './retention.ts';
import { reviewOf } from './reviewable.ts';
import { RunLog } from './run-log.ts';
import { type Settings } from './settings.ts';

export interface StartParts {
  env: NodeJS.ProcessEnv;
  settings: Settings;
  host: EffectHost;
  supervisor: Supervisor;
  cluster: ClusterRuns;
  retention: Retention;
  runLog: RunLog | undefined;
  keepDays: number | undefined;
  isArchived(workflowId: string): boolean;
}

export function valuesFor(
  { workflow, inputs }: Order,
  env: NodeJS.ProcessEnv,
  typed?: Record<string, string>,
): Pick<StartOrder, 'inputs' | 'env'> {
  return { inputs: resolveInputs(workflow, { inputs, typed }), env: envFor(workflow, env) };
}

/** Every run starts here. Undefined where the order's `admit` refused it. */
export async function startRun(
  parts: StartParts,
  order: Order,
  typed?: Record<string, string>,
): Promise<string | undefined> {
  const { env, settings, host, supervisor, cluster, retention, runLog, keepDays } = parts;
  const { workflow, source } = order;
  if (parts.isArchived(workflow.id))
    throw new BatonError(
      'archived',
      `"${workflow.id}" is archived. Bring it back with "baton unarchive ${workflow.id}".`,
    );
  const values = valuesFor(order, env, typed);
  const target = await cluster.target();
  if (!target) await checkReadiness(workflow, host);
  const review = await reviewOf(order, host);
  const runId = await supervisor.start({
    ...order,
    ...values,
    ...review,
    about: { ...order.about, ...review.about, cluster: target },
    timeout: settings.timeout || undefined,
    widths: { readers: settings.maxReaders, writers: settings.maxWriters, tools: settings.maxMcpCalls },
    keepDays,
  });
  if (runId) runLog?.started({ workflowId: workflow.id, runId }, source);
  retention.start();
  return runId;
}
