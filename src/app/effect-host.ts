import { builtInAgents } from '../builtin/agents/agents.ts';
import type { EffectHost, Resource } from '../effects/context.ts';
import { MB } from '../model/limits.ts';
import type { Catalog } from './catalog/catalog.ts';
import type { Settings } from './settings.ts';
import type { TriggerControl } from './triggers.ts';

export function createEffectHost(
  root: string,
  place: Pick<EffectHost, 'dataDir'>,
  env: NodeJS.ProcessEnv,
  settings: Settings,
  catalog: Catalog,
  callCheckOf?: TriggerControl['callCheckOf'],
): EffectHost & Resource {
  const resources = new Map<unknown, Resource>();
  const host: EffectHost & Resource = {
    root,
    get dataDir() {
      return place.dataDir;
    },
    home: settings.home,
    env,
    programs: { opencode: settings.opencodePath || undefined, shell: settings.shellPath || undefined },
    askTimeout: settings.askTimeout,
    linkScheme: settings.linkScheme,
    bounds: {
      processes: settings.maxProcesses > 0 ? Math.ceil(settings.maxProcesses) : Infinity,
      outputBytes: settings.maxOutput > 0 ? settings.maxOutput * MB : Infinity,
    },
    agents: builtInAgents,
    async definition(name, { runId, scripted } = {}) {
      const check = runId ? callCheckOf?.(runId) : undefined;
      if (scripted || check) await catalog.calledFiles.requireEnabled(name);
      const workflow = await catalog.nested(name);
      await check?.(name);
      return workflow;
    },
    shared<Shared extends Resource>(create: (host: EffectHost) => Shared): Shared {
      if (!resources.has(create)) resources.set(create, create(host));
      return resources.get(create) as Shared;
    },
    async close() {
      await Promise.allSettled([...resources.values()].map((resource) => resource.close()));
    },
  };
  return host;
}
