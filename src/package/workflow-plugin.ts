import type { PluginInput } from '../agent-tools/opencode/plugin-api.ts';
import { settingsAsEnv, type GivenSettings } from '../app/settings.ts';

export interface WorkflowPluginOptions {
  settings?: GivenSettings;
  /** Short for the setting of that name. */
  storage?: { encryptionKey?: string };
  /** The Node that runs Baton, if not the one on PATH. */
  node?: string;
  /** Added to the environment of Baton and its steps. */
  env?: Record<string, string>;
}

/** A plugin for OpenCode 1, with the `workflow` tool and the `/workflow` command. */
export function createWorkflowPlugin(options: WorkflowPluginOptions = {}): (input: object) => Promise<object> {
  const { settings = {}, storage = {}, node = 'node' } = options;
  const env = { ...options.env, ...settingsAsEnv(settings), ...settingsAsEnv(storage) };
  return async (input) =>
    (await import('../agent-tools/opencode/plugin.ts')).pluginHooks(input as PluginInput, { node, env });
}
