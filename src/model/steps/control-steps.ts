import { Type } from '@sinclair/typebox';
import { anyJson, jsonObject, numberOrTemplate, oneOf } from './fields.ts';
import { stepRecord } from './record.ts';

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
);

export const wait = stepRecord(
  'wait',
  {
    label: 'Wait',
    description: 'Pause for a while.',
    icon: 'watch',
    colour: 'grey',
    headline: 'durationMs',
    outputs: { completed: 'True once the time is up.', durationMs: 'The milliseconds waited.' },
  },
  { durationMs: numberOrTemplate(0, { description: 'Milliseconds to wait. The deadline outlasts a restart.' }) },
);

export const iterator = stepRecord(
  'iterator',
  {
    label: 'For each',
    description: 'Run steps for each item of a list.',
    icon: 'sync',
    colour: 'purple',
    headline: 'items',
    outputs: { results: 'The outputs for each item, in the order of the items.', count: 'How many items there were.' },
  },
  {
    items: anyJson({ description: 'A list, or the JSON text of one.', template: 'text' }),
    runStep: Optional(anyJson<unknown>({ description: 'The one step to run for each item.', editor: 'step' })),
    runSteps: Optional(Type.Array(Type.Unknown(), { description: 'The steps to run for each item.', editor: 'steps' })),
    concurrency: Optional(numberOrTemplate(1, { description: 'How many items run at once.', default: 1 })),
    spread: Optional(
      Type.Boolean({ description: 'On Temporal, each item may run on any worker at the same commit.', default: false }),
    ),
  },
);

export const workflow = stepRecord(
  'workflow',
  {
    label: 'Workflow',
    description: 'Run another workflow inside this run.',
    icon: 'type-hierarchy-sub',
    colour: 'blue',
    headline: 'workflow',
    outputs: { steps: 'Its outputs, by step.', result: 'Its result.' },
  },
  {
    workflow: Type.String({ minLength: 1, description: 'The id of the workflow.', template: 'strict' }),
    inputs: Optional(jsonObject({ description: 'Its inputs.', template: 'text' })),
  },
);
