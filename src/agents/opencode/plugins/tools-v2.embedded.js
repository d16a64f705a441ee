// Runs in OpenCode 2. It reports what a tool step's call returned, and hides the echo model from shells.
import { readFileSync } from 'node:fs';

const { echo } = JSON.parse(readFileSync(new URL('settings.json', import.meta.url), 'utf8'));
const { BATON_ECHO_URL: url, BATON_ECHO_SECRET: secret } = process.env;

export default {
  id: echo,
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
