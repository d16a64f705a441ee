// Runs in OpenCode 2. It adds Baton's agents, hides the password from shells, and enforces an agent step's limits.
import { readFileSync } from 'node:fs';
import { checkFence, isFenced, restoreCallerVariables } from './folders.embedded.js';
import { actionOf, redactSearch } from './rules.embedded.js';

const { pluginId, builtInAgents } = JSON.parse(readFileSync(new URL('settings.json', import.meta.url), 'utf8'));
const BACKGROUND_TOOLS = ['shell', 'subagent', 'execute'];
const asRules = (rules) =>
  rules.map(({ action, resource, effect }) => ({ permission: action, pattern: resource, action: effect }));

export default {
  id: pluginId,
  async setup({ agent, location, permission, rpc, session, shell, tool }) {
    await rpc.register(
      { id: pluginId, methods: { tools: { input: {}, output: {} } }, events: {} },
      {
        tools: async () => (await tool.list()).map(({ id }) => id),
      },
    );
    await agent.transform((agents) => {
      for (const [id, { prompt, ...ours }] of Object.entries(builtInAgents))
        agents.update(id, (draft) => void Object.assign(draft, ours, { system: prompt }));
    });
    await shell.hook('create.before', ({ env }) => {
      restoreCallerVariables(env, location.directory);
      delete env.BATON_GIT_CALLER;
      delete env.OPENCODE_SERVER_PASSWORD;
    });
    // Work in the background would outlive its step, unseen and uncounted.
    await tool.hook('execute.before', (call) => {
      if (BACKGROUND_TOOLS.includes(call.tool) && call.input?.background)
        call.input = { ...call.input, background: false };
    });
    await tool.hook('execute.before', async (call) => {
      if (!isFenced(call.tool)) return;
      // A subagent has its parent's metadata.
      const { metadata } = await session.get({ sessionID: call.sessionID });
      checkFence(metadata?.baton?.fence, location.directory, call.tool, call.input);
    });
    // A search would show the files that a read-only step may not read.
    await tool.hook('execute.after', async (call) => {
      if (call.tool !== 'grep' || !call.result) return;
      const { metadata, permissions } = await session.get({ sessionID: call.sessionID });
      if (!metadata?.baton?.readOnly) return;
      const { content } = call.result;
      const text = typeof content === 'string' ? content : content.map((part) => part.text).join('');
      call.result = { ...call.result, content: redactSearch(text, asRules(permissions), location.directory) };
    });
    // A subagent would do unasked what its parent must ask for.
    await permission.hook('evaluate', async (request) => {
      let { parentID } = await session.get({ sessionID: request.sessionID });
      while (parentID && request.effect === 'allow') {
        const parent = await session.get({ sessionID: parentID });
        if (!parent.metadata?.baton) return;
        const rules = asRules((await agent.get({ agentID: parent.agent })).data.permissions);
        if (request.resources.some((resource) => actionOf(rules, request.action, resource) === 'ask'))
          request.effect = 'ask';
        parentID = parent.parentID;
      }
    });
    // A prompt has no field for `system` or `maxTokens`, so they come from the session's metadata.
    await session.hook('context', async ({ sessionID, system, options, messages }) => {
      const { parentID, metadata, agent: agentID } = await session.get({ sessionID });
      // A user's file with no body blanks the prompt.
      if (Object.hasOwn(builtInAgents, agentID) && !(await agent.get({ agentID })).data.system)
        system.push({ type: 'text', text: builtInAgents[agentID].prompt });
      if (parentID || !metadata?.baton) return;
      // After a cut-off answer OpenCode would ask for more, past the limit, and give only the last piece.
      const last = messages.at(-1);
      if (last?.role === 'user' && last.content[0]?.text?.startsWith('Your last response hit the output token limit'))
        throw new Error('The answer was cut off.');
      if (metadata.baton.system) system.push({ type: 'text', text: metadata.baton.system });
      if (metadata.baton.maxTokens)
        options.maxTokens = Math.min(metadata.baton.maxTokens, options.maxTokens || Infinity);
    });
  },
};
