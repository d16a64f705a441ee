import { Type } from '@sinclair/typebox';
import { jsonObject } from './fields.ts';
import { never, none, stepRecord } from './record.ts';

/** What OpenCode 1 and 2 call the tool that runs a command. */
export const SHELL_TOOLS = ['bash', 'shell'];

/** The tools that hand their work to a model. */
export const AGENT_TOOLS = ['task', 'subagent'];

const READING_TOOLS = ['read', 'glob', 'grep', 'webfetch'];

export const tool = stepRecord(
  'tool',
  {
    label: 'Tool',
    description: 'Run an OpenCode or MCP tool, with no model.',
    icon: 'tools',
    colour: 'orange',
    headline: 'tool',
    outputs: { result: "What the tool gave: its whole text, or an MCP tool's structured result." },
  },
  {
    tool: Type.String({
      minLength: 1,
      description: 'A built-in or custom tool, such as `read`, or an MCP tool as `server_tool`.',
    }),
    args: Type.Optional(
      jsonObject({ description: "The tool's arguments. A lone `{{ }}` keeps its value's type.", template: 'strict' }),
    ),
  },
  {
    kind: 'effect',
    writes: (step) => !READING_TOOLS.includes(step.tool),
    safeToRepeat: (step) => READING_TOOLS.includes(step.tool),
    asksPerson: never,
    needs: () => ['opencode'],
    calls: none,
    quietOutputs: () => ({}),
    body: null,
  },
);
