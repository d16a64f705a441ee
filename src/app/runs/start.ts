import { withCalledSecrets } from '../../effects/called-secrets.ts';
import type { EffectHost } from '../../effects/context.ts';
import { envFor } from '../../effects/load.ts';
import { LATEST_REVISION } from '../../engine/revision.ts';
import { checkedOut } from '../../git/checked-out.ts';
import { resolveInputs } from '../../language/inputs.ts';
import type { RunSpec } from '../../local/supervisor.ts';
import { BatonError } from '../../model/errors.ts';
import { triggerInputs } from '../../model/workflow/triggers.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';
import { runsAlone } from '../../triggers/turn.ts';
import type { PreparationFile } from '../catalog/preparation.ts';
import type { ClusterMirrors } from '../cluster/mirror.ts';
import type { ClusterRuns } from '../cluster/runs.ts';
import { reviewOf, takesCheckpoints } from '../preflight/needs-baseline.ts';
import { checkCalls, checkRequirements, withoutPinned } from '../preflight/preflight.ts';
import type { Settings } from '../settings.ts';
import type { Bookkeeper } from './bookkeeper.ts';
import type { RunLog } from './logging.ts';
import type { Retention } from './retention.ts';
import { refusePuttingBack, startInTurn, type InTurnParts } from './start-in-turn.ts';
import type { StartPlan } from './start-plan.ts';

export interface StartParts extends InTurnParts {
  env: NodeJS.ProcessEnv;
  settings: Settings;
  host: EffectHost;
  preparationFile: PreparationFile;
  cluster: ClusterRuns;
  mirrors: ClusterMirrors;
  retention: Retention;
  bookkeeper: Bookkeeper;
  runLog: RunLog | undefined;
  keepDays: number | undefined;
  isArchived(workflowId: string): boolean;
}

export function valuesFor(
  { workflow, inputs }: StartPlan,
  env: NodeJS.ProcessEnv,
  typed?: Record<string, string>,
): Pick<RunSpec, 'inputs' | 'env'> {
  return { inputs: resolveInputs(workflow, { inputs, typed }), env: envFor(workflow, env) };
}

export function withWorktree(workflow: Workflow, wanted: boolean | undefined): Workflow {
  return wanted && !workflow.worktree ? { ...workflow, worktree: {} } : workflow;
}

/** Checks a plan, and adds all that a run pins. */
export async function prepareRun(
  parts: StartParts,
  order: StartPlan,
  typed?: Record<string, string>,
): Promise<RunSpec> {
  const { env, settings, host, cluster, keepDays } = parts;
  const { workflow } = order;
  if (parts.isArchived(workflow.id))
    throw new BatonError(
      'archived',
      `"${workflow.id}" is archived. Bring it back with "baton unarchive ${workflow.id}".`,
    );
  const values = valuesFor(order, env, typed);
  const steps = await checkCalls(workflow, host);
  const toRun = withoutPinned(steps, Object.keys(order.presets?.pinned ?? {}));
  if (workflow.worktree) await (await import('../../git/repository.ts')).openRepository(host.root, host.env);
  // A worker's agents and tools may not be this machine's.
  await checkRequirements(toRun, host, cluster.isSet ? ['git'] : undefined);
  const calls = steps.some(({ step }) => step.type === 'workflow');
  const marked = calls ? await withCalledSecrets(workflow, host.definition) : workflow;
  const review = reviewOf(order, steps, host.root);
  const recorded = takesCheckpoints(workflow, steps, host.root) ? { checkpoints: true } : undefined;
  const triggered = Object.hasOwn(triggerInputs, order.source) ? order.file : undefined;
  return {
    ...order,
    preparation: await parts.preparationFile.read(workflow, steps, triggered),
    ...values,
    workflow: marked,
    env: envFor(marked, env),
    ...review,
    ...recorded,
    about: { ...order.about, ...review.about, ...recorded, cluster: cluster.isSet ? cluster.where() : undefined },
    timeout: settings.timeout || undefined,
    widths: { readers: settings.maxReaders, writers: settings.maxWriters, tools: settings.maxMcpCalls },
    keepDays,
    revision: LATEST_REVISION,
  };
}

/** Every run starts here. Undefined where the plan's `admit` refused it. `first` is done once the run has passed its checks. */
export async function startRun(
  parts: StartParts,
  order: StartPlan,
  typed?: Record<string, string>,
  first?: () => Promise<void>,
): Promise<string | undefined> {
  const { supervisor, cluster, retention, runLog } = parts;
  const prepared = await prepareRun(parts, order, typed);
  if (cluster.isSet) await cluster.link();
  const takesTurn = !order.admit && runsAlone(order.workflow) && order.about?.tried === undefined;
  if (takesTurn && cluster.isSet) await parts.mirrors.catchUp();
  if (first && takesTurn) refusePuttingBack(parts, order.workflow);
  if (first) await first();
  const head = await checkedOut({ dir: parts.host.root, env: parts.env });
  const spec = { ...prepared, about: { ...prepared.about, head } };
  const runId = await (takesTurn ? startInTurn(parts, spec) : supervisor.start(spec));
  if (runId) runLog?.started({ workflowId: order.workflow.id, runId }, order.source);
  retention.start();
  parts.bookkeeper.keepUp();
  return runId;
}
