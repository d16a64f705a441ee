import path from 'node:path';
import { mkdir } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import type { Launch } from '../../backend.ts';
import { withConfig } from '../config.ts';
import { CENSOR, RULES } from '../plugin-rules.ts';

export const PLUGIN_ID = 'baton-host';

/**
 * Runs inside OpenCode. A prompt has no field for `system` or `maxTokens`, so they come from the session's metadata.
 * Work in the background would outlive its step, unseen and uncounted, so it is done in the foreground. After a
 * cut-off answer OpenCode would ask for more, past the limit, and give only the last piece. A search would show
 * the files that a read-only step may not read, and a subagent would do unasked what its parent must ask for.
 */
const PLUGIN = `import path from 'node:path';
${RULES}${CENSOR}
const DETACHING = ['shell', 'subagent', 'execute'];
const asRules = (rules) => rules.map(({ action, resource, effect }) => ({ permission: action, pattern: resource, action: effect }));

export default {
  id: '${PLUGIN_ID}',
  async setup({ agent, location, permission, rpc, session, shell, tool }) {
    await rpc.register({ id: '${PLUGIN_ID}', methods: { tools: { input: {}, output: {} } }, events: {} }, {
      tools: async () => (await tool.list()).map(({ id }) => id),
    });
    await agent.transform((agents) => {
      for (const [id, { prompt, ...ours }] of Object.entries(AGENTS))
        agents.update(id, (draft) => void Object.assign(draft, ours, { system: prompt }));
    });
    await shell.hook('create.before', ({ env }) => void delete env.OPENCODE_SERVER_PASSWORD);
    await tool.hook('execute.before', (call) => {
      if (DETACHING.includes(call.tool) && call.input?.background) call.input = { ...call.input, background: false };
    });
    await tool.hook('execute.after', async (call) => {
      if (call.tool !== 'grep' || !call.result) return;
      const { metadata, permissions } = await session.get({ sessionID: call.sessionID });
      if (!metadata?.baton?.readOnly) return;
      const { content } = call.result;
      const text = typeof content === 'string' ? content : content.map((part) => part.text).join('');
      call.result = { ...call.result, content: censor(text, asRules(permissions), location.directory) };
    });
    await permission.hook('evaluate', async (request) => {
      let { parentID } = await session.get({ sessionID: request.sessionID });
      while (parentID && request.effect === 'allow') {
        const parent = await session.get({ sessionID: parentID });
        if (!parent.metadata?.baton) return;
        const rules = asRules((await agent.get({ agentID: parent.agent })).data.permissions);
        if (request.resources.some((resource) => actionOf(rules, request.action, resource) === 'ask')) request.effect = 'ask';
        parentID = parent.parentID;
      }
    });
    await session.hook('context', async ({ sessionID, system, options, messages }) => {
      const { parentID, metadata, agent: agentID } = await session.get({ sessionID });
      // A user's file with no body blanks the prompt.
      if (Object.hasOwn(AGENTS, agentID) && !(await agent.get({ agentID })).data.system)
        system.push({ type: 'text', text: AGENTS[agentID].prompt });
      if (parentID || !metadata?.baton) return;
      const last = messages.at(-1);
      if (last?.role === 'user' && last.content[0]?.text?.startsWith('Your last response hit the output token limit'))
        throw new Error('The answer was cut off.');
      if (metadata.baton.system) system.push({ type: 'text', text: metadata.baton.system });
      if (metadata.baton.maxTokens) options.maxTokens = Math.min(metadata.baton.maxTokens, options.maxTokens || Infinity);
    });
  },
};
`;

/** The user's environment, with Baton's plugin added to whatever `OPENCODE_CONFIG_CONTENT` holds. */
export async function withPlugin({ env, stateDir, agents }: Launch): Promise<NodeJS.ProcessEnv> {
  // OpenCode 2 takes a plugin's folder, and passes over a file.
  const folder = path.join(stateDir, 'host-plugin-2');
  await mkdir(folder, { recursive: true });
  await writeFileAtomic(path.join(folder, 'index.js'), `const AGENTS = ${JSON.stringify(agents)};\n${PLUGIN}`);
  // The user's `OPENCODE_PASSWORD` would take the place of the password that Baton makes up.
  return withConfig({ ...env, OPENCODE_PASSWORD: undefined }, [['plugins', -1], folder]);
}
