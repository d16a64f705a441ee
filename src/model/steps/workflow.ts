import { Type } from '@sinclair/typebox';
import { cwdField, jsonObject } from './fields.ts';
import { always, never, none, stepRecord } from './record.ts';

const { Optional } = Type;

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
    workflow: Type.String({
      minLength: 1,
      description: 'The id of the workflow, or its path from this file.',
      template: 'strict',
    }),
    inputs: Optional(jsonObject({ description: 'Its inputs.', template: 'inputs' })),
    cwd: Optional(cwdField('its steps work')),
  },
  {
    kind: 'container',
    writes: never,
    safeToRepeat: never,
    asksPerson: never,
    needs: none,
    calls: (step) => [step.workflow],
    quietOutputs: () => ({}),
    body: null,
    givesProblems: always,
  },
);
