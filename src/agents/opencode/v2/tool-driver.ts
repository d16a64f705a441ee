import path from 'node:path';
import type { OpenCodeClient } from '@opencode/client';
import { BatonError } from '../../../model/errors.ts';
import type { Json } from '../../../model/json.ts';
import { Memo } from '../../../system/memo.ts';
import { ECHO, echoModelFor } from '../tools/echo-model.ts';
import type { ToolCall, ToolResult, ToolValue } from '../tools/tool-call.ts';
import type { ToolDriver } from '../tools/tool-session.ts';
import { commandCutOff, cutShort, fileValue, notText, textValue } from '../tools/tool-values.ts';
import { replyOf } from './client.ts';
import { runPrompt, type Connection } from './prompt.ts';
import { readAgents } from './roster.ts';

interface Returned<Output = Json | undefined> {
  output: Output;
  content?: string | { type: string; text?: string }[];
  metadata?: { truncated?: boolean };
}

interface Read {
  type: 'file' | 'text-page' | 'list-page';
  encoding?: string;
  entries: { path: string }[];
  truncated?: boolean;
}

interface Ran {
  output: string;
  truncated: boolean;
  exit?: number;
  timeout?: boolean;
}

/** These have structured outputs too, but give their text, as they do on OpenCode 1. */
const TEXT_TOOLS = ['glob', 'grep', 'write', 'edit', 'patch', 'webfetch', 'websearch', 'skill'];

/** With `execute` denied, OpenCode offers MCP and plugin tools one by one, and not as functions for a script. */
const DIRECT_TOOLS = [{ action: 'execute', resource: '*', effect: 'deny' as const }];

function readValue(call: ToolCall, read: Read, directory: string): ToolValue {
  if (read.encoding === 'base64') throw notText();
  if (read.type !== 'list-page') return fileValue(path.resolve(directory, call.args.path as string), call);
  if (read.truncated && call.args.limit === undefined) throw cutShort(call);
  return { text: read.entries.map((entry) => entry.path).join('\n') };
}

function commandResult(call: ToolCall, { output, truncated, exit, timeout = false }: Ran): ToolResult {
  if (timeout || exit === undefined) throw commandCutOff(timeout);
  if (!truncated) return { value: textValue(call, output), exitCode: exit };
  const file = /; full output saved to (.+)\]$/.exec(output)?.[1];
  if (file === undefined) throw cutShort(call);
  return { value: { file, temporary: true }, exitCode: exit };
}

function valueOf(call: ToolCall, { output, content = [], metadata }: Returned): ToolValue {
  if (metadata?.truncated && call.args.limit === undefined) throw cutShort(call);
  const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
  if (output !== undefined && output !== null && !TEXT_TOOLS.includes(call.tool))
    return typeof output === 'string' ? { text: output } : { data: output };
  if (parts.some(({ type }) => type !== 'text')) return { data: parts };
  return textValue(call, parts.map(({ text }) => text).join('\n'));
}

/** A policy in the user's files outranks Baton's, and `enabled_providers` is one. */
async function requireEcho(client: OpenCodeClient, directory: string): Promise<void> {
  await readAgents(client, directory);
  const { data } = await replyOf(client.model.list({ location: { directory } }));
  if (data.some(({ providerID }) => providerID === ECHO)) return;
  throw new BatonError(
    'opencode-config',
    `Tool steps need the provider "${ECHO}", which is part of Baton and calls no model. ` +
      'Allow it in the "enabled_providers" or "policies" of your OpenCode configuration.',
  );
}

export function toolDriver(connection: Connection): ToolDriver {
  const { client } = connection;
  const usable = new Memo<void>();
  return {
    async open(directory, tool) {
      await usable.get(directory, () => requireEcho(client, directory));
      const model = { providerID: ECHO, id: echoModelFor(tool) };
      const settings = { title: `Baton: ${tool}`, agent: ECHO, model, permissions: DIRECT_TOOLS };
      return (await replyOf(client.session.create({ ...settings, location: { directory } }))).id;
    },
    prompt: async ({ id }, text, observer, signal) =>
      (await runPrompt(connection, { sessionID: id, text }, observer, signal)).failure,
    result(call, returned, directory) {
      const { output } = returned as Returned<unknown>;
      if (call.tool === 'shell') return commandResult(call, output as Ran);
      if (call.tool === 'read') return { value: readValue(call, output as Read, directory) };
      return { value: valueOf(call, returned as Returned) };
    },
    remove: (_directory, sessionID) => client.session.remove({ sessionID }).catch(() => undefined),
    async servers(directory) {
      const { data } = await replyOf(client.mcp.list({ location: { directory } }));
      return Object.fromEntries(data.map(({ name, status }) => [name, status]));
    },
  };
}
