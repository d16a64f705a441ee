import { Type } from '@sinclair/typebox';
import { anyJson, closed, milliseconds } from './fields.ts';
import { never, none, stepRecord } from './record.ts';

const { Optional } = Type;

const phase = Type.Object(
  {
    title: Type.String({ description: 'What `phase()` calls it.' }),
    detail: Optional(Type.String({ description: 'What happens in it.' })),
    model: Optional(Type.String({ description: 'The model of its agents that name none.' })),
  },
  closed,
);

export const script = stepRecord(
  'script',
  {
    label: 'Agent script',
    description: 'Run JavaScript that calls agents and tools.',
    icon: 'run-all',
    colour: 'purple',
    headline: 'source',
    outputs: { result: 'What the script returns.' },
  },
  {
    source: Type.String({ minLength: 1, description: 'The body of an async function.', editor: 'javascript' }),
    args: Optional(anyJson({ description: "The script's `args`. Left out, they are the inputs.", template: 'text' })),
    phases: Optional(Type.Array(phase, { description: 'The phases to show before they begin.', editor: 'json' })),
    editsWorkspace: Optional(
      Type.Boolean({ description: 'Agents with no worktree may change the workspace.', default: false }),
    ),
    spread: Optional(
      Type.Boolean({
        description: 'On Temporal, each agent may run on any worker at the same commit.',
        default: false,
      }),
    ),
    scriptTimeout: Optional(
      milliseconds(1, {
        description: 'How long it may compute between two calls, as `30s` or in milliseconds.',
        default: 30_000,
      }),
    ),
  },
  {
    // What its calls may do is read from its code, in app/catalog/reach.ts.
    kind: 'container',
    writes: never,
    safeToRepeat: never,
    asksPerson: never,
    needs: none,
    calls: none,
    quietOutputs: () => ({}),
    body: null,
  },
);
