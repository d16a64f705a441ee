import { archiveOf } from '../../triggers/firing.ts';
import type { App } from '../api.ts';
import { promised } from '../promised.ts';
import { checkOutput, checkPins, livePins, pinsOf, setPin } from '../reruns/pins.ts';
import type { Workspace } from '../workspace.ts';
import { keepScript, pruneScripts, scriptLimitsOf } from './saved-scripts.ts';
import type { Source } from './source-files.ts';

type Names =
  | 'loops'
  | 'workflows'
  | 'check'
  | 'definition'
  | 'enable'
  | 'saved'
  | 'keepScript'
  | 'scriptLimits'
  | 'fileSaved'
  | 'pause'
  | 'webhook'
  | 'firesTriggers'
  | 'pins'
  | 'livePins'
  | 'pin';

/** What can be asked of workflows and their triggers. */
export function workflowMethods(workspace: Workspace): Pick<App, Names> {
  const { schedules, settings, consents, catalog, host, store, changes, triggers, requireTrust, parts } = workspace;

  return {
    loops: async () => Promise.all((await catalog.loops()).map((found) => triggers.entryOf(found))),
    async workflows() {
      const [all, archived] = [await triggers.entriesOf(await catalog.allWithCalls()), store.under(archiveOf(''))];
      return all.filter(({ id }) => !archived.has(id));
    },
    check: async (file, text, prompts) => triggers.entryOf(await catalog.check(file, text, prompts)),
    definition: async (name) => (await catalog.get(name)).workflow,
    async enable(files) {
      requireTrust();
      for (const file of [files].flat()) await catalog.enable(file);
      await triggers.dispatcher.announce();
    },
    async saved(file, before, after) {
      const named = async (): Promise<Source[]> =>
        catalog.calledFiles.added(await catalog.check(file, before), await catalog.check(file, after));
      if (await consents.passOn(file, before, after, named)) await triggers.dispatcher.announce();
    },

    keepScript: promised((text) => {
      requireTrust();
      pruneScripts(host.dataDir, workspace.history);
      return keepScript(host.dataDir, text);
    }),
    scriptLimits: promised(() => scriptLimitsOf(settings)),

    fileSaved: (file) => triggers.saved(file),
    async pause(name, paused) {
      requireTrust();
      await schedules.pause((await catalog.get(name)).workflow, paused);
      await triggers.pause(name, paused);
    },
    async webhook(name, { regenerate = false } = {}) {
      requireTrust();
      return triggers.webhook(name, regenerate);
    },
    async firesTriggers() {
      await Promise.all([triggers.dispatcher.refresh(), workspace.supervisor.recovers && schedules.refresh()]);
      return triggers.dispatcher.leads;
    },

    pins: promised((workflowId) => pinsOf(store, workflowId)),
    async livePins(name) {
      const { workflow } = await catalog.get(name, true);
      return livePins(workflow, parts.definition, pinsOf(store, workflow.id));
    },
    async pin(workflowId, label, output, runId) {
      if (output !== undefined) {
        checkOutput(label, output);
        // A workflow that is broken for the moment has its pins checked when it runs.
        const found = await catalog.get(workflowId).catch(() => undefined);
        if (found) await checkPins(found.workflow, parts.definition, { [label]: output });
      }
      const { sealPin } = await import('../reruns/pin-secrets.ts');
      await setPin(store, workflowId, label, output && (await sealPin(parts, { workflowId, label, runId }, output)));
      changes.tell({ type: 'workflows' });
    },
  };
}
