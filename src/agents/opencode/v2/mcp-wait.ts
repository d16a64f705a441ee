import { setTimeout } from 'node:timers/promises';
import type { OpenCodeClient } from '@opencode/client';
import { toolName } from '../common/mcp-setup.ts';
import { replyOf } from './client.ts';
import { readTools } from './roster.ts';

const PAUSE_MS = 100;
/** A server may have no tools at all. */
const TRIES_ONCE_CONNECTED = 10;

/** The servers that were waited for in vain, which need not hold up a later prompt. */
const toolless = new WeakMap<OpenCodeClient, string[]>();

/**
 * OpenCode starts a prompt without the MCP servers that are still connecting, and lists a server's tools a moment after it
 * has connected. Its own limit on a server's start ends this wait.
 */
export async function waitForMcp(client: OpenCodeClient, directory: string, signal: AbortSignal): Promise<void> {
  const known = toolless.get(client) ?? [];
  for (let triesLeft = TRIES_ONCE_CONNECTED; !signal.aborted; await setTimeout(PAUSE_MS)) {
    const { data: servers } = await replyOf(client.mcp.list({ location: { directory } }));
    if (servers.some(({ status }) => status.status === 'pending')) continue;
    const connected = servers.flatMap(({ name, status }) =>
      status.status === 'connected' && !known.includes(name) ? name : [],
    );
    const tools = connected.length > 0 ? await readTools(client, directory) : [];
    const silent = connected.filter((name) => !tools.some((tool) => tool.startsWith(toolName(name, ''))));
    if (silent.length === 0) return;
    if (--triesLeft === 0) return void toolless.set(client, [...known, ...silent]);
  }
}
