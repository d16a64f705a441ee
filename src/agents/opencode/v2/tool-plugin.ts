import path from 'node:path';
import { mkdir } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import type { Launch } from '../../backend.ts';
import { withConfig } from '../config.ts';
import { ECHO, ECHO_MODELS, echoEnv } from '../tools/echo-model.ts';

/** Runs inside OpenCode. */
const PLUGIN = `const { BATON_ECHO_URL: url, BATON_ECHO_SECRET: secret } = process.env;
export default {
  id: '${ECHO}',
  async setup({ shell, tool }) {
    await shell.hook('create.before', ({ env }) => {
      delete env.BATON_ECHO_URL;
      delete env.BATON_ECHO_SECRET;
    });
    await tool.hook('execute.after', async ({ id, result }) => {
      if (!id.startsWith('baton_') || !result) return;
      const body = JSON.stringify({ id, returned: result });
      await fetch(url + '/returned', { method: 'POST', headers: { authorization: 'Bearer ' + secret }, body });
    });
  },
};
`;

/** OpenCode never takes a model that gives no text for its default. */
const MODEL = { name: 'Tool steps', tool_call: true, modalities: { input: ['text'], output: ['image'] } };

export async function withToolPlugin(env: NodeJS.ProcessEnv, { stateDir, echo }: Launch): Promise<NodeJS.ProcessEnv> {
  const folder = path.join(stateDir, 'tool-plugin-2');
  await mkdir(folder, { recursive: true });
  await writeFileAtomic(path.join(folder, 'index.js'), PLUGIN);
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
