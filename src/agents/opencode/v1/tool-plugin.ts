import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Launch } from '../../backend.ts';
import { withConfig } from '../config.ts';
import PLUGIN from '../plugins/tools-v1.embedded.js?raw';
import { installPlugin } from '../plugins/install.ts';
import { ECHO, ECHO_MODELS, echoEnv } from '../tools/echo-model.ts';

export async function withToolPlugin(env: NodeJS.ProcessEnv, { stateDir, echo }: Launch): Promise<NodeJS.ProcessEnv> {
  const settings = { echo: ECHO, modelIds: Object.values(ECHO_MODELS) };
  const file = await installPlugin(path.join(stateDir, 'tool-plugin-1'), PLUGIN, settings);
  return withConfig(echoEnv(echo, env), [['plugin', -1], pathToFileURL(file).href]);
}
