import path from 'node:path';
import { mkdir } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import writeFileAtomic from 'write-file-atomic';
import { parse, type JSONPath } from 'jsonc-parser';
import { valueAt, type Json } from '../../model/json.ts';
import type { DefaultAgent, SessionCommand } from '../../model/steps/agent-catalog.ts';
import { withConfig } from './common/config.ts';
import LOADER from './plugins/chat-v1.embedded.js?raw';

/** An ordinary chat in a terminal, with a built-in agent that can make changes only through Baton's `tools`. */
export interface GuidedChat {
  name: string;
  agent: DefaultAgent;
  tools: string[];
  /** Left out, the chat is a new one. */
  sessionId?: string;
  /** How to start Baton. */
  baton: { node: string; dist: string; env: Record<string, string> };
}

type Setting = [JSONPath, unknown];

async function throughPlugin({ node, dist, env }: GuidedChat['baton'], stateDir: string): Promise<Setting> {
  const loader = path.join(stateDir, 'chat-plugin.mjs');
  await mkdir(stateDir, { recursive: true });
  await writeFileAtomic(loader, LOADER);
  const index = pathToFileURL(path.join(dist, 'index.js')).href;
  return [
    ['plugin', -1],
    [pathToFileURL(loader).href, { index, node, env }],
  ];
}

function throughMcp({ node, dist, env }: GuidedChat['baton'], config: Json = {}): Setting {
  const servers = valueAt(config, ['mcp', 'servers']) ? ['mcp', 'servers'] : ['mcp'];
  return [
    [...servers, 'baton'],
    { type: 'local', command: [node, path.join(dist, 'cli.js'), 'mcp'], environment: env },
  ];
}

/** An agent's rules come after the user's, so allowing it to read would undo what they have denied. */
function rulesFor(tools: string[]): Record<string, string> {
  const allowed = ['question', 'glob', ...tools].map((tool) => [tool, 'allow'] as const);
  return { '*': 'deny', read: 'ask', grep: 'ask', ...Object.fromEntries(allowed) };
}

/** All of it travels in the environment of that one terminal, so no configuration of the user's is changed. */
export async function guidedChat(
  { name, agent, tools, sessionId, baton }: GuidedChat,
  { root, env, stateDir }: { root: string; env: NodeJS.ProcessEnv; stateDir: string },
  major: number,
): Promise<Pick<SessionCommand, 'args' | 'env'>> {
  // OpenCode 2 calls MCP tools from `execute`, where each is still subject to its own rule.
  const permission = rulesFor(major === 1 ? tools : ['execute', ...tools.map((tool) => `baton_${tool}`)]);
  const settings: Setting[] = [
    major === 1
      ? await throughPlugin(baton, stateDir)
      : throughMcp(baton, parse(env.OPENCODE_CONFIG_CONTENT ?? '') as Json),
    [['agent', name], { ...agent, hidden: false, permission }],
    [['default_agent'], name],
  ];
  // OpenCode 2's background service would not see this environment.
  const args = [
    root,
    ...(sessionId ? ['--session', sessionId] : []),
    ...(major === 1 ? ['--agent', name] : ['--standalone']),
  ];
  const config = withConfig(env, ...settings).OPENCODE_CONFIG_CONTENT!;
  // With any plugin, OpenCode 1 waits for an npm install, whose retries take over a minute when offline.
  return {
    args,
    env: { npm_config_fetch_retries: env.npm_config_fetch_retries ?? '0', OPENCODE_CONFIG_CONTENT: config },
  };
}
