import { Type } from '@sinclair/typebox';
import { jsonObject, oneOf } from './fields.ts';
import { always, never, none, stepRecord } from './record.ts';

const { Optional } = Type;

export const suspend = stepRecord(
  'suspend',
  {
    label: 'Approval',
    description: 'Wait for a person to approve or reject.',
    icon: 'person',
    colour: 'orange',
    headline: 'message',
    outputs: { resumed: 'True once it is answered.', data: 'The answer.' },
  },
  {
    message: Optional(Type.String({ description: 'What the person is asked.', template: 'text', editor: 'prose' })),
    resumeSchema: Optional(
      jsonObject({
        description: 'What the answer must hold: field names with their types, or a JSON Schema.',
        editor: 'answer',
      }),
    ),
    onReject: Optional(
      oneOf(['cancel', 'continue'], { description: 'What a rejection does to the run.', default: 'cancel' }),
    ),
  },
  {
    kind: 'control',
    writes: never,
    safeToRepeat: never,
    asksPerson: always,
    needs: none,
    calls: none,
    quietOutputs: () => ({ resumed: true, data: { approved: true } }),
    body: null,
  },
);
