import { setTimeout } from 'node:timers/promises';
import type { OpenCodeClient } from '@opencode/client';
import { toolName } from '../mcp-setup.ts';
import { replyOf } from './client.ts';
import { readTools } from './roster.ts';

const PAUSE_MS = 100;
/** A server may have no tools at all. */
const TRIES_ONCE_CONNECTED = 10;

/**
 * OpenCode starts a turn without the MCP servers that are still connecting, and lists a server's tools a moment after it
 * has connected. Its own limit on a server's start ends this wait.
 */
export async function waitForMcp(client: OpenCodeClient, directory: string, signal: AbortSignal): Promise<void> {
  for (let patience = TRIES_ONCE_CONNECTED; patience > 0 && !signal.aborted; await setTimeout(PAUSE_MS)) {
    const { data: servers } = await replyOf(client.mcp.list({ location: { directory } }));
    if (servers.some(({ status }) => status.status === 'pending')) continue;
    const connected = servers.filter(({ status }) => status.status === 'connected');
    const tools = connected.length > 0 ? await readTools(client, directory) : [];
    if (connected.every(({ name }) => tools.some((tool) => tool.startsWith(toolName(name, ''))))) return;
    patience--;
  }
}
