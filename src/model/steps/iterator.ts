import { Type } from '@sinclair/typebox';
import { asText, isObject } from '../json.ts';
import { anyJson, numberOrTemplate } from './fields.ts';
import { matrixFault } from './items.ts';
import { never, none, stepRecord } from './record.ts';

const { Optional } = Type;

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
    items: anyJson({
      description: 'A list, a map of lists for every combination of them, or the JSON text of either.',
      template: 'text',
      form: 'list',
    }),
    runStep: Optional(anyJson<unknown>({ description: 'The one step to run for each item.', editor: 'step' })),
    runSteps: Optional(Type.Array(Type.Unknown(), { description: 'The steps to run for each item.', editor: 'steps' })),
    concurrency: Optional(numberOrTemplate(1, { description: 'How many items run at once.', default: 1 })),
    failFast: Optional(
      Type.Boolean({ description: 'With `false`, it does all its items, and then fails if any did.', default: true }),
    ),
    spread: Optional(
      Type.Boolean({ description: 'On Temporal, each item may run on any worker at the same commit.', default: false }),
    ),
  },
  {
    kind: 'container',
    writes: never,
    safeToRepeat: never,
    asksPerson: never,
    needs: none,
    calls: none,
    quietOutputs: ({ results }) => ({ results: [], count: Array.isArray(results) ? results.length : 0 }),
    body: {
      unit: 'item',
      output: 'results',
      supplies: { item: 'The item of the list.', index: 'The position of the item, from 0.' },
    },
    check({ items, runStep, runSteps }, refuse) {
      const fault =
        isObject(items) && matrixFault(items, (value) => !Array.isArray(value) && asText(value).includes('{{'));
      if (fault) refuse('items', fault);
      if ((runStep === undefined) === !runSteps?.length)
        refuse('type', 'An iterator needs either "runStep" with one step, or "runSteps" with a list of them.');
      if (runStep !== undefined && !isObject(runStep))
        refuse('runStep', '"runStep" is one step. Put a list of steps in "runSteps".');
    },
  },
);
