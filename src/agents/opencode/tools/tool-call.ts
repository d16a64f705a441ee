import { mismatches, schemaFault } from '../../../language/check/json-schema.ts';
import { BatonError, offer } from '../../../model/errors.ts';
import { LONGEST_TIMER_MS } from '../../../model/format.ts';
import { isObject, type Json, type JsonObject } from '../../../model/json.ts';
import { SHELL_TOOLS } from '../../../model/steps/tool.ts';
import type { Observer } from '../../backend.ts';

/** Runs OpenCode's tools with no model. Each call has a session of its own, which is deleted afterwards. */
export interface Tools {
  /** Throws where the tool is not on offer. */
  check(directory: string, tool: string): Promise<void>;
  /** On abort, it returns once the tool has stopped. */
  run(request: ToolRequest, person: Omit<Observer, 'progress'>, signal: AbortSignal): Promise<ToolResult>;
  /** Deletes the session of a call whose host was lost. */
  discard(directory: string, sessionId: string): Promise<void>;
}

export interface ToolRequest {
  directory: string;
  tool: string;
  args: JsonObject;
  timeoutMs: number;
  opened(sessionId: string): void;
}

/** OpenCode cuts what it shows a model, so a whole text is often in a file. */
export type ToolValue =
  | { data: Json }
  | { text: string }
  | { file: string; temporary: true }
  | { file: string; temporary: false; firstLine?: number; lines?: number };

export interface ToolResult {
  value: ToolValue;
  exitCode?: number;
}

export interface ToolCall {
  tool: string;
  args: JsonObject;
}

/** The schema of each tool's arguments, by the tool's name. */
export type Offered = Map<string, JsonObject>;

/** Names that differ between OpenCode 1 and 2. Either works on both. */
const SAME_TOOLS = [SHELL_TOOLS, ['apply_patch', 'patch']];
const SAME_ARGUMENTS = [['filePath', 'path']];

/** With room for what OpenCode may add before it sets its timer. */
const LONGEST_TIMEOUT_MS = LONGEST_TIMER_MS - 1000;
/** The step's own limit must come first, since it gives the better message. */
const TIMEOUT_MARGIN_MS = 10_000;

function nameAmong(name: string, known: string[], synonyms: string[][]): string | undefined {
  const others = synonyms.find((names) => names.includes(name)) ?? [];
  return [name, ...others].find((candidate) => known.includes(candidate));
}

/** How OpenCode spells the name of an MCP server or tool. */
export const mcpName = (name: string): string => name.replace(/[^\w-]/g, '_');

export function findTool(tool: string, offered: Offered): string {
  const known = [...offered.keys()];
  const name = nameAmong(tool, known, SAME_TOOLS) ?? nameAmong(mcpName(tool), known, []);
  if (name !== undefined) return name;
  throw new BatonError(
    'unknown-tool',
    `OpenCode has no tool "${tool}", or its permissions deny it.${offer(tool, known)}`,
  );
}

const namesIn = ({ properties }: JsonObject): string[] => (isObject(properties) ? Object.keys(properties) : []);

/** The call, with the names that this version of OpenCode uses. It checks the arguments, as OpenCode does not for MCP and plugin tools. */
export async function planCall(request: ToolRequest, offered: Offered): Promise<ToolCall> {
  const tool = findTool(request.tool, offered);
  const schema = offered.get(tool)!;
  const known = namesIn(schema);
  const args: JsonObject = Object.fromEntries(
    Object.entries(request.args).map(([given, value]) => {
      const name = nameAmong(given, known, SAME_ARGUMENTS) ?? given;
      return [Object.hasOwn(request.args, name) ? given : name, value];
    }),
  );
  if (SHELL_TOOLS.includes(tool)) {
    if (known.includes('timeout')) args.timeout ??= Math.min(request.timeoutMs + TIMEOUT_MARGIN_MS, LONGEST_TIMEOUT_MS);
    if (known.includes('description')) args.description ??= 'A workflow step';
    else delete args.description;
  }
  await checkArguments(request.tool, schema, args);
  return { tool, args };
}

export async function checkArguments(tool: string, schema: JsonObject, args: JsonObject): Promise<void> {
  const known = namesIn(schema);
  const mustBeKnown = known.length > 0 && !schema.additionalProperties ? Object.keys(args) : [];
  const open = { ...schema, additionalProperties: schema.additionalProperties || true };
  const faults = [
    ...mustBeKnown.filter((name) => !known.includes(name)).map((name) => `It takes no "${name}".${offer(name, known)}`),
    // A schema that ajv cannot read is left to the tool.
    ...((await schemaFault(open)) ? [] : await mismatches(open, args)).map((fault) => `${fault}.`),
  ];
  if (faults.length === 0) return;
  throw new BatonError('bad-arguments', `The "args" do not suit the tool "${tool}". ${faults.join(' ')}`);
}
