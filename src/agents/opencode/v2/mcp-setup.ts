import type { AgentInfo, OpenCodeClient } from '@opencode/client';
import type { McpServer, McpSetup, Rule } from '../common/mcp-setup.ts';
import { replyOf } from './client.ts';

export const rulesOf = (rules: (Omit<Rule, 'name'> & { action: string })[]): Rule[] =>
  rules.map(({ action, resource, effect }) => ({ name: action, resource, effect }));

/** The files come lowest precedence first, and a later entry for a server replaces the whole of an earlier one. */
export async function readMcpSetup(client: OpenCodeClient, directory: string, agents: AgentInfo[]): Promise<McpSetup> {
  const entries = await replyOf(client.config.get({ location: { directory } }));
  const files = entries.flatMap((entry) => (entry.type === 'document' ? entry.info : []));
  const defaultMs = files.findLast(({ mcp }) => mcp?.timeout?.startup)?.mcp?.timeout?.startup;
  const servers = new Map<string, McpServer>();
  for (const [name, entry] of files.flatMap(({ mcp }) => Object.entries(mcp?.servers ?? {})))
    servers.set(name, { ...entry, disabled: entry.disabled === true, startupMs: entry.timeout?.startup ?? defaultMs });
  return {
    servers,
    rules: rulesOf(agents[0]!.permissions),
    policies: files.map(({ policies = [], experimental }) => rulesOf([...(experimental?.policies ?? []), ...policies])),
  };
}
