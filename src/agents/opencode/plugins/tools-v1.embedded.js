// Runs in OpenCode 1. It adds the echo model and its agent, and reports what a tool step's call returned.
// The agent has no permission rules of its own, so the user's apply as they stand.
import { readFileSync } from 'node:fs';

const { echo, modelIds } = JSON.parse(readFileSync(new URL('settings.json', import.meta.url), 'utf8'));
const { BATON_ECHO_URL: url, BATON_ECHO_SECRET: secret } = process.env;

export default {
  id: echo,
  server: async ({ client }) => ({
    async config(config) {
      const models = Object.fromEntries(modelIds.map((id) => [id, { name: 'Tool steps', tool_call: true }]));
      const options = { baseURL: url, apiKey: secret };
      config.provider = { ...config.provider, [echo]: { npm: '@ai-sdk/openai-compatible', options, models } };
      config.enabled_providers &&= [...config.enabled_providers, echo];
      config.agent = { ...config.agent, [echo]: { mode: 'primary', hidden: true, prompt: 'Call the tool.' } };
    },
    // With no `model` set and no recent choice, OpenCode takes a provider that the configuration names over one that
    // comes from a key. This puts such a prompt back on the model that it would have had.
    async 'chat.message'(_, { message }) {
      if (message.model.providerID !== echo || message.agent === echo) return;
      const { data } = await client.config.providers();
      const own = data.providers.find(({ id }) => id !== echo);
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
