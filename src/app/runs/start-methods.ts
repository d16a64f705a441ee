import { needingConsent } from '../../model/run/checkpoints.ts';
import type { App, StartRequest } from '../api.ts';
import type * as Planning from '../reruns/plan-rerun.ts';
import type * as Reruns from '../reruns/reruns.ts';
import type { Workspace } from '../workspace.ts';
import type { StartPlan } from './start-plan.ts';
import { withWorktree } from './start.ts';

const reruns = (): Promise<typeof Reruns> => import('../reruns/reruns.ts');
const planning = (): Promise<typeof Planning> => import('../reruns/plan-rerun.ts');

type Names = 'stagedDiff' | 'start' | 'rerun' | 'planRerun' | 'tryStep';

/** The ways in which a person or an agent starts a run. */
export function startMethods(workspace: Workspace): Pick<App, Names> {
  const { root, env, catalog, requireTrust, parts } = workspace;
  async function start(
    order: StartPlan,
    { typed, background }: Pick<StartRequest, 'typed' | 'background'>,
    first?: () => Promise<void>,
  ): Promise<string> {
    const placed = background ? { ...order, about: { ...order.about, background } } : order;
    return (await workspace.start(placed, typed, first))!;
  }

  async function staged(workflow: StartPlan['workflow'], given: object): Promise<StartPlan['inputs']> {
    const names = Object.entries(workflow.inputs).flatMap(([name, { from }]) =>
      from === 'stagedDiff' && !Object.hasOwn(given, name) ? name : [],
    );
    return names.length === 0
      ? {}
      : (await import('./staged-diff.ts')).stagedInputs({ dir: root, env }, workflow, names);
  }

  return {
    async stagedDiff() {
      requireTrust();
      return (await import('./staged-diff.ts')).stagedDiff({ dir: root, env });
    },
    async start({ workflow: name, source, inputs: given = {}, typed, pinned: pins, worktree, background }) {
      requireTrust();
      const found = await catalog.get(name, true);
      const presets =
        pins && (await (await import('../reruns/pin-secrets.ts')).presetsForPins(parts, found.workflow, pins));
      const pinned = presets?.pinned;
      const inputs = { ...(await staged(found.workflow, { ...given, ...typed })), ...given };
      return start(
        {
          ...found,
          workflow: withWorktree(found.workflow, worktree),
          source,
          inputs,
          presets: pinned && presets,
          about: { pinned: pinned && true },
        },
        { typed, background },
      );
    },
    async rerun(runId, request) {
      requireTrust();
      const { planRerun, inDoubtError, unconfirmedError } = await planning();
      const { order, plan, putBack } = await planRerun(workspace, runId, request);
      if (plan.doubts && !request.inDoubt) throw inDoubtError(parts.history.row(runId).id, plan.doubts);
      const unconfirmed = !request.files && needingConsent(plan.putBack);
      if (unconfirmed) throw unconfirmedError(unconfirmed);
      return start(order, request, putBack);
    },
    async planRerun(runId, request) {
      requireTrust();
      return (await (await planning()).planRerun(workspace, runId, request)).plan;
    },
    async tryStep(request) {
      requireTrust();
      return start(await (await reruns()).trialStart(parts, request), request);
    },
  };
}
