import {
  permissionOf,
  policyDenies,
  toolName,
  type McpServer,
  type McpSetup,
} from '../agents/opencode/common/mcp-setup.ts';
import { BatonError, offer } from '../model/errors.ts';

/** Through Baton's own MCP server a script could start runs, or answer its own approvals. */
function isBaton(name: string, server: McpServer): boolean {
  if (server.type !== 'local') return false;
  const at = server.command.indexOf('mcp');
  return at > 0 && (name === 'baton' || /baton[^\\/]*([\\/]dist[\\/]cli\.js)?$/i.test(server.command[at - 1]!));
}

function whyNot(setup: McpSetup, name: string, server: McpServer): string | undefined {
  if (server.disabled) return "it is disabled in OpenCode's configuration";
  if (policyDenies(setup, 'mcp.use', name)) return "a policy in OpenCode's configuration denies it";
  return isBaton(name, server) ? "it is Baton's own. Use workflow() or a workflow step" : undefined;
}

export function serverNames(setup: McpSetup): string[] {
  return [...setup.servers].flatMap(([name, server]) => (whyNot(setup, name, server) ? [] : name)).sort();
}

export function requireServer(setup: McpSetup, name: string): McpServer {
  const server = setup.servers.get(name);
  if (!server) {
    const advice = offer(name, serverNames(setup)) || ' Add it under "mcp" in opencode.json.';
    throw new BatonError('unknown-server', `OpenCode's configuration has no MCP server "${name}".${advice}`);
  }
  const reason = whyNot(setup, name, server);
  if (reason) throw new BatonError('mcp-unavailable', `The MCP server "${name}" is unavailable: ${reason}.`);
  return server;
}

export function requirePermission(setup: McpSetup, server: string, tool: string): void {
  const permission = permissionOf(setup, server, tool);
  if (permission === 'allow') return;
  const reason = permission === 'deny' ? 'deny it' : 'ask for confirmation, which a direct call cannot get';
  throw new BatonError(
    'mcp-unavailable',
    `The tool "${tool}" of "${server}" is unavailable: OpenCode's permissions for "${toolName(server, tool)}" ${reason}.`,
  );
}
