import { Type } from '@sinclair/typebox';
import { stepRecord } from './step-record.ts';

const { Optional } = Type;

export const agent = stepRecord(
  'agent',
  {
    label: 'Agent',
    description: 'Ask an OpenCode agent.',
    icon: 'sparkle',
    colour: 'purple',
    headline: 'prompt',
    outputs: {
      response: 'The answer.',
      data: 'The JSON in the answer, or null.',
      tokens: 'The tokens used.',
      cost: 'The cost in dollars.',
      sessionId: 'The OpenCode session.',
    },
  },
  {
    prompt: Type.String({ minLength: 1, description: 'What to ask.', template: 'text', editor: 'prose' }),
    agent: Optional(
      Type.String({ description: 'An OpenCode agent, with its permissions. Without one, the step only reads.' }),
    ),
    system: Optional(
      Type.String({
        description: 'A system prompt, for a step that names no agent.',
        template: 'text',
        editor: 'prose',
      }),
    ),
    model: Optional(Type.String({ description: 'The model, as `provider/model`.', template: 'strict' })),
  },
);
