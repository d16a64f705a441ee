// Runs in OpenCode 1. It adds Baton's agents, hides variables from shells, and enforces an agent step's limits.
import { readFileSync } from 'node:fs';
import { checkFence, restoreCallerVariables } from './folders.embedded.js';
import { matches, redactSearch } from './rules.embedded.js';

const { builtInAgents } = JSON.parse(readFileSync(new URL('settings.json', import.meta.url), 'utf8'));

/**
 * A subagent inherits what its parent is denied, but not what its parent must ask for. These rules add that, and are
 * followed by the subagent's own denials so that they loosen nothing.
 */
function inherited(parent, child) {
  const isOverruled = (rule, later) =>
    later.some((other) => matches(other.permission, rule.permission) && matches(other.pattern, rule.pattern));
  const standing = (rules, action) =>
    rules.filter((rule, at) => rule.action === action && !isOverruled(rule, rules.slice(at + 1)));
  const shared = standing(child, 'ask');
  const asks = standing(parent, 'ask').filter(
    (rule) => !shared.some((other) => other.permission === rule.permission && other.pattern === rule.pattern),
  );
  if (asks.length === 0) return [];
  const own = child.flatMap((rule) =>
    asks.flatMap((ask) => {
      const permission = matches(rule.permission, ask.permission)
        ? ask.permission
        : matches(ask.permission, rule.permission) && rule.permission;
      const pattern = matches(rule.pattern, ask.pattern)
        ? ask.pattern
        : matches(ask.pattern, rule.pattern) && rule.pattern;
      if (!permission) return [];
      if (rule.action === 'deny') return [{ permission, pattern: pattern || rule.pattern, action: 'deny' }];
      return pattern ? [{ permission, pattern, action: 'ask' }] : [];
    }),
  );
  return [...asks, ...own];
}

export default {
  id: 'baton-host',
  async server({ client, directory, worktree }, { hidden }) {
    const steps = new Map();
    const agentOf = new Map();
    const data = async (call) => (await call).data;
    const session = (id) => data(client.session.get({ path: { id }, throwOnError: true }));
    return {
      // This runs after the user's files are read, so Baton's defaults go first in a spread, and theirs win.
      async config(config) {
        // Without it, refusing one of several requests ends the prompt unanswered.
        config.experimental = { continue_loop_on_deny: true, ...config.experimental };
        config.agent ??= {};
        for (const [name, ours] of Object.entries(builtInAgents)) {
          const theirs = config.agent[name];
          config.agent[name] = { ...ours, ...theirs, prompt: theirs?.prompt || ours.prompt };
        }
      },
      async 'shell.env'(_, { env }) {
        for (const name of hidden) env[name] = undefined;
        restoreCallerVariables(env, directory);
      },
      // A step's prompt carries its settings as metadata. Any other prompt may be a subagent's.
      async 'chat.message'({ sessionID }, { message, parts }) {
        agentOf.set(sessionID, message.agent);
        const step = parts.find((part) => part.metadata?.baton)?.metadata.baton;
        if (step) return void steps.set(sessionID, step);
        const child = await session(sessionID);
        if (!agentOf.has(child.parentID)) return;
        steps.set(sessionID, { fence: steps.get(child.parentID)?.fence });
        const [parent, agents] = await Promise.all([
          session(child.parentID),
          data(client.app.agents({ throwOnError: true })),
        ]);
        const rulesOf = ({ id, permission }) => [
          ...agents.find(({ name }) => name === agentOf.get(id)).permission,
          ...(permission ?? []),
        ];
        const permission = inherited(rulesOf(parent), rulesOf(child));
        if (permission.length > 0)
          await client.session.update({ path: { id: sessionID }, body: { permission }, throwOnError: true });
      },
      async 'chat.params'({ sessionID, agent }, params) {
        const { maxTokens } = steps.get(sessionID) ?? {};
        if (maxTokens && agent === agentOf.get(sessionID))
          params.maxOutputTokens = Math.min(maxTokens, params.maxOutputTokens ?? Infinity);
      },
      async 'tool.execute.before'({ tool, sessionID }, { args }) {
        checkFence(steps.get(sessionID)?.fence, directory, tool, args);
      },
      async 'tool.execute.after'({ tool, sessionID }, result) {
        const { reading } = steps.get(sessionID) ?? {};
        if (tool === 'grep' && reading) result.output = redactSearch(result.output, reading, worktree);
      },
    };
  },
};
