import type { App } from '../api.ts';
import { promised } from '../promised.ts';
import { stopLoops } from '../runs/control.ts';
import type { Workspace } from '../workspace.ts';

type Names = 'stopLoop' | 'loopStatuses' | 'loopStatus' | 'loopDocument' | 'resetLoop';

export function loopMethods({ loopStates, parts, current, requireTrust }: Workspace): Pick<App, Names> {
  return {
    async stopLoop(runId) {
      requireTrust();
      await stopLoops(parts, (await current(runId)).id);
    },
    loopStatuses: promised((loopId) => loopStates.list(loopId)),
    loopStatus: promised((name) => loopStates.find(name)),
    loopDocument: promised((name) => {
      requireTrust();
      return loopStates.document(name);
    }),
    async resetLoop(name) {
      requireTrust();
      return loopStates.reset(name);
    },
  };
}
