import type { App } from './api.ts';
import { workflowMethods } from './catalog/methods.ts';
import { loopMethods } from './loops/methods.ts';
import { playbookMethods } from './playbooks/methods.ts';
import { promised } from './promised.ts';
import { runMethods } from './runs/methods.ts';
import { startMethods } from './runs/start-methods.ts';
import { sampleMethods } from './samples/methods.ts';
import { openWorkspace, type AppOptions } from './workspace.ts';

/** Opens a workspace. It writes nothing there until a run starts or a script is kept. */
export const openApp = promised((options: AppOptions): App => {
  const workspace = openWorkspace(options);
  const { trust, watch, close } = workspace;
  const playbooks = playbookMethods({ ...workspace, changed: workspace.checkForChanges });
  return {
    ...playbooks,
    archive: (id, archived) => playbooks.archive(id, archived).then(() => workspace.schedules.refresh()),
    ...workflowMethods(workspace),
    ...startMethods(workspace),
    ...runMethods(workspace),
    ...sampleMethods(workspace),
    ...loopMethods(workspace),
    ...{ trust, watch, close },
  };
});
