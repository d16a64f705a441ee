// Written by "baton connect". It loads Baton's plugin, on machines where that command has been run.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

export default {
  id: 'baton',
  async server(input) {
    const finder = join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'baton', 'find.mjs');
    if (!existsSync(finder)) return {};
    const { node, load } = await import(pathToFileURL(finder).href);
    const { createWorkflowPlugin } = await load('index.js');
    return createWorkflowPlugin({ node, env: { ELECTRON_RUN_AS_NODE: '1' } })(input);
  },
};
