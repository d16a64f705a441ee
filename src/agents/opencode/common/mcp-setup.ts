import { mcpName } from '../tools/tool-call.ts';

export interface LocalServer {
  type: 'local';
  command: string[];
  cwd?: string;
  environment?: Record<string, string>;
}

export interface RemoteServer {
  type: 'remote';
  url: string;
  headers?: Record<string, string>;
  oauth?: object | false;
}

/** An entry of OpenCode's configuration, with its variables and files filled in. */
export type McpServer = (LocalServer | RemoteServer) & { disabled: boolean; startupMs?: number };

export interface Rule {
  /** With wildcards. */
  name: string;
  resource: string;
  effect: 'allow' | 'ask' | 'deny';
}

export interface McpSetup {
  servers: Map<string, McpServer>;
  /** Those of the default agent, which end with the configuration's own. */
  rules: Rule[];
  /** One list for each file. What any of them denies stays denied. */
  policies: Rule[][];
}

export function matches(pattern: string, text: string): boolean {
  const source = pattern
    .replace(/[.+^$(){}|[\]\\]/g, '\\$&')
    .replaceAll('*', '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`, process.platform === 'win32' ? 'si' : 's').test(text);
}

const effectOf = (rules: Rule[], name: string, resource: string): Rule['effect'] | undefined =>
  rules.findLast((rule) => matches(rule.name, name) && matches(rule.resource, resource))?.effect;

export const policyDenies = ({ policies }: McpSetup, action: string, resource: string): boolean =>
  policies.some((rules) => effectOf(rules, action, resource) === 'deny');

export const toolName = (server: string, tool: string): string => `${mcpName(server)}_${mcpName(tool)}`;

/** As in OpenCode, the last rule that matches decides, and with none a person is asked. */
export function permissionOf(setup: McpSetup, server: string, tool: string): Rule['effect'] {
  const name = toolName(server, tool);
  return policyDenies(setup, 'tool.use', `${name}:*`) ? 'deny' : (effectOf(setup.rules, name, '*') ?? 'ask');
}
