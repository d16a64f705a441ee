import { Type } from '@sinclair/typebox';
import { jsonObject } from './fields.ts';
import { always, never, none, stepRecord } from './record.ts';

const { Optional } = Type;

export const mcp = stepRecord(
  'mcp',
  {
    label: 'MCP call',
    description: "Call a tool of one of OpenCode's MCP servers, with no model.",
    icon: 'plug',
    colour: 'yellow',
    headline: 'tool',
    outputs: { result: "The tool's structured result, or else its text, read as JSON where it is that." },
  },
  {
    server: Type.String({
      minLength: 1,
      description: "The server's name in OpenCode's configuration.",
      template: 'strict',
    }),
    tool: Type.String({ minLength: 1, description: 'The name of the tool.', template: 'strict' }),
    args: Optional(jsonObject({ description: 'Its arguments.', template: 'text' })),
  },
  {
    kind: 'effect',
    writes: always,
    safeToRepeat: never,
    asksPerson: never,
    needs: () => ['opencode'],
    calls: none,
    quietOutputs: () => ({}),
    body: null,
  },
);
