import path from 'node:path';
import { pathToFileURL } from 'node:url';
import writeFileAtomic from 'write-file-atomic';
import type { Launch } from '../../backend.ts';
import { withConfig } from '../config.ts';
import { ECHO, ECHO_MODELS, echoEnv } from '../tools/echo-model.ts';

/**
 * Runs inside OpenCode. Its agent has no rules of its own, so the user's apply as they stand.
 *
 * With no `model` set and no recent choice, OpenCode takes a provider that the configuration names over one that comes
 * from a key. `chat.message` puts such a prompt back on the model that it would have had.
 */
const PLUGIN = `const [ECHO, MODELS] = ${JSON.stringify([ECHO, Object.values(ECHO_MODELS)])};
const { BATON_ECHO_URL: url, BATON_ECHO_SECRET: secret } = process.env;
export default {
  id: ECHO,
  server: async ({ client }) => ({
    async config(config) {
      const models = Object.fromEntries(MODELS.map((id) => [id, { name: 'Tool steps', tool_call: true }]));
      const options = { baseURL: url, apiKey: secret };
      config.provider = { ...config.provider, [ECHO]: { npm: '@ai-sdk/openai-compatible', options, models } };
      config.enabled_providers &&= [...config.enabled_providers, ECHO];
      config.agent = { ...config.agent, [ECHO]: { mode: 'primary', hidden: true, prompt: 'Call the tool.' } };
    },
    async 'chat.message'(_, { message }) {
      if (message.model.providerID !== ECHO || message.agent === ECHO) return;
      const { data } = await client.config.providers();
      const own = data.providers.find(({ id }) => id !== ECHO);
      if (own) message.model = { providerID: own.id, modelID: data.default[own.id] };
    },
    async 'tool.execute.after'({ callID: id }, returned) {
      if (!id.startsWith('baton_')) return;
      const body = JSON.stringify({ id, returned });
      await fetch(url + '/returned', { method: 'POST', headers: { authorization: 'Bearer ' + secret }, body });
    },
    async 'shell.env'(_, { env }) {
      env.BATON_ECHO_URL = env.BATON_ECHO_SECRET = undefined;
    },
  }),
};
`;

export async function withToolPlugin(env: NodeJS.ProcessEnv, { stateDir, echo }: Launch): Promise<NodeJS.ProcessEnv> {
  const file = path.join(stateDir, 'tool-plugin.mjs');
  await writeFileAtomic(file, PLUGIN);
  return withConfig(echoEnv(echo, env), [['plugin', -1], pathToFileURL(file).href]);
}
