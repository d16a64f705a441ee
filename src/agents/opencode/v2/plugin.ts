import path from 'node:path';
import { withConfig } from '../common/config.ts';
import type { ServerOptions } from '../common/server.ts';
import PLUGIN from '../plugins/host-v2.embedded.js?raw';
import { installPlugin } from '../plugins/install.ts';

export const PLUGIN_ID = 'baton-host';

/** The user's environment, with Baton's plugin added to whatever `OPENCODE_CONFIG_CONTENT` holds. */
export async function withPlugin({ env, stateDir, agents }: ServerOptions): Promise<NodeJS.ProcessEnv> {
  // OpenCode 2 takes a plugin's folder, and ignores a file.
  const folder = path.join(stateDir, 'host-plugin-2');
  await installPlugin(folder, PLUGIN, { pluginId: PLUGIN_ID, builtInAgents: agents });
  // The user's `OPENCODE_PASSWORD` would take the place of the password that Baton makes up.
  return withConfig({ ...env, OPENCODE_PASSWORD: undefined }, [['plugins', -1], folder]);
}
