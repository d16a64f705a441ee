import path from 'node:path';
import type { OpencodeClient } from '@opencode-ai/sdk/v2/client';
import { ECHO, echoModelFor } from '../tools/echo-model.ts';
import type { ToolCall, ToolResult, ToolValue } from '../tools/tool-call.ts';
import type { ToolDriver } from '../tools/tool-session.ts';
import {
  commandCutOff,
  cutShort,
  fileValue,
  mcpValue,
  notText,
  textValue,
  type McpResult,
} from '../tools/tool-values.ts';
import { dataOf } from './errors.ts';
import type { EventFeed } from './event-feed.ts';
import { runPrompt } from './prompt.ts';

interface Returned {
  output: string;
  attachments?: unknown[];
  metadata?: {
    exit?: number | null;
    truncated?: boolean;
    outputPath?: string;
    display?: { type: string; path: string; entries: string[] };
  };
}

function valueOf(call: ToolCall, { output, attachments, metadata = {} }: Returned): ToolValue {
  const { truncated, outputPath, display } = metadata;
  if (call.tool === 'read') {
    if (display?.type === 'file') return fileValue(display.path, call);
    if (attachments?.length) throw notText();
    if (display && truncated && call.args.limit === undefined) throw cutShort(call);
    if (display) return { text: display.entries.join('\n') };
  }
  if (truncated && outputPath)
    return path.basename(path.dirname(outputPath)) === 'tool-output'
      ? { file: outputPath, temporary: true }
      : { file: outputPath, temporary: false };
  if (truncated) throw cutShort(call);
  return textValue(call, output);
}

function resultOf(call: ToolCall, returned: Returned | McpResult): ToolResult {
  if ('content' in returned) return { value: mcpValue(returned) };
  const exitCode = call.tool === 'bash' ? returned.metadata?.exit : undefined;
  if (exitCode === null) throw commandCutOff(returned.output.includes('exceeding timeout'));
  return { value: valueOf(call, returned), exitCode };
}

export function toolDriver(
  clientOf: (directory: string) => OpencodeClient,
  feed: EventFeed,
  finalOutput: Promise<string>,
): ToolDriver {
  return {
    open: async (directory, tool) => (await dataOf(clientOf(directory).session.create({ title: `Baton: ${tool}` }))).id,
    async prompt({ id, directory, tool }, text, observer, signal) {
      const model = { providerID: ECHO, modelID: echoModelFor(tool) };
      const prompt = { sessionID: id, agent: ECHO, model, parts: [{ type: 'text' as const, text }] };
      return (await runPrompt({ client: clientOf(directory), feed, finalOutput }, prompt, observer, signal)).failure;
    },
    result: (call, returned) => resultOf(call, returned as Returned | McpResult),
    remove: (directory, sessionID) => clientOf(directory).session.delete({ sessionID }),
    servers: (directory) => dataOf(clientOf(directory).mcp.status()),
  };
}
