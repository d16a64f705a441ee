import { BatonError } from '../../../model/errors.ts';
import { parseJson, type Json } from '../../../model/json.ts';
import type { ToolCall, ToolValue } from './tool-call.ts';

/** What these tools say to a model where they have nothing. */
const NOTHING: Record<string, string[]> = {
  bash: ['(no output)'],
  shell: ['(no output)'],
  glob: ['No files found'],
  grep: ['No files found', 'No matches found'],
};

export function textValue({ tool }: ToolCall, text: string): ToolValue {
  return { text: Object.hasOwn(NOTHING, tool) && NOTHING[tool]!.includes(text) ? '' : text };
}

/** Once `read` has been allowed and has found text, the file itself is the result: `read` cuts files and long lines. */
export function fileValue(file: string, { args: { offset, limit } }: ToolCall): ToolValue {
  return { file, temporary: false, firstLine: offset as number | undefined, lines: limit as number | undefined };
}

export function cutShort({ tool }: ToolCall): BatonError {
  return new BatonError(
    'tool-failed',
    `The tool "${tool}" found more than OpenCode lets it give. Narrow it down, or use a step of type "shell".`,
  );
}

export function notText(): BatonError {
  return new BatonError(
    'tool-failed',
    'The tool "read" failed: the file is an image or a PDF, which has no plain text.',
  );
}

export function commandCutOff(timedOut: boolean): BatonError {
  const how = timedOut ? 'ran past the "timeout" in its "args"' : 'was ended by a signal';
  return new BatonError('tool-failed', `The command ${how}.`);
}

export interface McpResult {
  content: { type: string; text?: string }[];
  structuredContent?: Json;
}

export function mcpValue({ content, structuredContent }: McpResult): ToolValue {
  if (structuredContent !== undefined && structuredContent !== null) return { data: structuredContent };
  if (content.some(({ type }) => type !== 'text')) return { data: content };
  const text = content.map((part) => part.text).join('\n');
  // Older servers give their structured result only as text. OpenCode 2 reads it in the same way.
  const data = /^[[{]/.test(text) ? parseJson(text) : undefined;
  return data === undefined ? { text } : { data };
}
