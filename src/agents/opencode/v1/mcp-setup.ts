import type { Agent, OpencodeClient } from '@opencode-ai/sdk/v2/client';
import type { McpServer, McpSetup } from '../common/mcp-setup.ts';
import { dataOf } from './errors.ts';

export async function readMcpSetup(client: OpencodeClient, listing: Promise<Agent[]>): Promise<McpSetup> {
  const [[defaultAgent], { mcp = {} }] = await Promise.all([listing, dataOf(client.config.get())]);
  const servers = new Map<string, McpServer>();
  for (const [name, entry] of Object.entries(mcp))
    if ('type' in entry) servers.set(name, { ...entry, disabled: entry.enabled === false, startupMs: entry.timeout });
  return {
    servers,
    rules: defaultAgent!.permission.map((rule) => ({
      name: rule.permission,
      resource: rule.pattern,
      effect: rule.action,
    })),
    policies: [],
  };
}
