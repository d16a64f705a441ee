import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { withConfig } from '../common/config.ts';
import type { ServerOptions } from '../common/server.ts';
import { installPlugin } from '../plugins/install.ts';
import PLUGIN from '../plugins/tools-v1.embedded.js?raw';
import { ECHO, ECHO_MODELS, echoEnv } from '../tools/echo-model.ts';

export async function withToolPlugin(
  env: NodeJS.ProcessEnv,
  { stateDir, echo }: ServerOptions,
): Promise<NodeJS.ProcessEnv> {
  const settings = { echo: ECHO, modelIds: Object.values(ECHO_MODELS) };
  const file = await installPlugin(path.join(stateDir, 'tool-plugin-1'), PLUGIN, settings);
  return withConfig(echoEnv(echo, env), [['plugin', -1], pathToFileURL(file).href]);
}
