import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { BatonError } from '../../../model/errors.ts';
import { withConfig } from '../common/config.ts';
import type { ServerOptions } from '../common/server.ts';
import PLUGIN from '../plugins/host-v1.embedded.js?raw';
import { installPlugin } from '../plugins/install.ts';

/** The user's environment, with Baton's plugin added to whatever `OPENCODE_CONFIG_CONTENT` holds. */
export async function withPlugin({ env, stateDir, agents }: ServerOptions): Promise<NodeJS.ProcessEnv> {
  if (/^(1|true)$/i.test(env.OPENCODE_PURE ?? ''))
    throw new BatonError(
      'opencode-config',
      "OPENCODE_PURE turns off plugins, and Baton needs its own to keep the server's password from agents. Unset it.",
    );
  const file = await installPlugin(path.join(stateDir, 'host-plugin-1'), PLUGIN, { builtInAgents: agents });
  // With any plugin, the first prompt waits for an npm install, whose retries take over a minute when offline.
  const added = 'npm_config_fetch_retries' in env ? {} : { npm_config_fetch_retries: '0' };
  const hidden = ['OPENCODE_SERVER_PASSWORD', ...Object.keys(added)];
  return withConfig({ ...env, ...added }, [
    ['plugin', -1],
    [pathToFileURL(file).href, { hidden }],
  ]);
}
