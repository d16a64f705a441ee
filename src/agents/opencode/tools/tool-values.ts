import { BatonError } from '../../../model/errors.ts';
import { isLongInteger } from '../../../model/exact-number.ts';
import { mapLeaves, parseJson, toPlain, type Json, type JsonObject } from '../../../model/json.ts';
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

/** OpenCode and the MCP library hold a tool's arguments as JavaScript values, which would round a long number. */
export function plainArguments(args: JsonObject): JsonObject {
  return toPlain(args, (digits) => {
    throw new BatonError(
      'bad-value',
      `The number ${digits} is too long to reach a tool exactly. Pass it as text, or send it with an http step.`,
    );
  });
}

function holdsRoundedNumber(value: Json): boolean {
  let found = false;
  mapLeaves(value, (leaf) => (found ||= typeof leaf === 'number' && isLongInteger(String(leaf))));
  return found;
}

export function mcpValue({ content, structuredContent }: McpResult): ToolValue {
  const hasData = structuredContent !== undefined && structuredContent !== null;
  // The structured result has been through JavaScript already. A server repeats it as text, which has the true digits.
  if (hasData && !holdsRoundedNumber(structuredContent)) return { data: structuredContent };
  if (!hasData && content.some(({ type }) => type !== 'text')) return { data: content };
  const text = content.map((part) => part.text).join('\n');
  // Older servers give their structured result only as text. OpenCode 2 reads it in the same way.
  const data = /^[[{]/.test(text) ? parseJson(text) : undefined;
  if (data !== undefined) return { data };
  if (!hasData) return { text };
  throw new BatonError(
    'tool-failed',
    'The tool gave a number that is too long to be read exactly. Have its server give it as text.',
  );
}
