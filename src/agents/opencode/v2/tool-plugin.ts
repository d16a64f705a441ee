import path from 'node:path';
import { withConfig } from '../common/config.ts';
import type { ServerOptions } from '../common/server.ts';
import { installPlugin } from '../plugins/install.ts';
import PLUGIN from '../plugins/tools-v2.embedded.js?raw';
import { ECHO, ECHO_MODELS, echoEnv } from '../tools/echo-model.ts';

/** OpenCode never takes a model that gives no text for its default. */
const MODEL = { name: 'Tool steps', tool_call: true, modalities: { input: ['text'], output: ['image'] } };

export async function withToolPlugin(
  env: NodeJS.ProcessEnv,
  { stateDir, echo }: ServerOptions,
): Promise<NodeJS.ProcessEnv> {
  const folder = path.join(stateDir, 'tool-plugin-2');
  await installPlugin(folder, PLUGIN, { echo: ECHO });
  const provider = {
    npm: '@ai-sdk/openai-compatible',
    options: { baseURL: '{env:BATON_ECHO_URL}', apiKey: '{env:BATON_ECHO_SECRET}' },
    models: Object.fromEntries(Object.values(ECHO_MODELS).map((id) => [id, MODEL])),
  };
  return withConfig(
    echoEnv(echo, env),
    [['plugins', -1], folder],
    [['provider', ECHO], provider],
    [['policies', -1], { action: 'provider.use', resource: ECHO, effect: 'allow' }],
    [['agent', ECHO], { mode: 'primary', hidden: true, prompt: 'Call the tool.' }],
  );
}
