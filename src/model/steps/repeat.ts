import { Type } from '@sinclair/typebox';
import { milliseconds, numberOrTemplate, oneOf } from './fields.ts';
import { never, none, stepRecord } from './record.ts';

const { Optional } = Type;

export const repeat = stepRecord(
  'repeat',
  {
    label: 'Repeat',
    description: 'Run steps round after round, until a condition holds.',
    icon: 'debug-restart',
    colour: 'purple',
    headline: 'until',
    outputs: {
      rounds: 'How many rounds ran.',
      last: "The outputs of the last round's steps, by id.",
      results: 'The same for each round, in order.',
      met: 'False if `max` ended it before `until` held.',
    },
  },
  {
    until: Optional(
      Type.String({
        description: "Judged after each round, on that round's steps. Left out, `max` rounds run.",
        template: 'condition',
      }),
    ),
    max: numberOrTemplate(1, { description: 'The most rounds to run.' }),
    onMax: Optional(
      oneOf(['fail', 'ask', 'continue'], {
        description: 'What happens when `max` rounds have run and `until` does not hold.',
        default: 'fail',
      }),
    ),
    delay: Optional(milliseconds(0, { description: 'How long to wait between rounds.', default: 0 })),
    runSteps: Type.Array(Type.Unknown(), { minItems: 1, description: 'The steps of one round.', editor: 'steps' }),
  },
  {
    kind: 'container',
    writes: never,
    safeToRepeat: never,
    asksPerson: ({ onMax }) => onMax === 'ask',
    needs: none,
    calls: none,
    quietOutputs: ({ results, last = Array.isArray(results) ? (results.at(-1) ?? {}) : {} }) => ({
      rounds: Array.isArray(results) ? results.length : 1,
      last,
      results: [last],
      met: true,
    }),
    body: {
      unit: 'round',
      output: 'last',
      supplies: { index: 'The number of the round, from 0.' },
      filledWithin: ['until'],
      hasPrevious: true,
    },
    check({ until, max, onMax }, refuse) {
      if (typeof max === 'number' && !Number.isInteger(max)) refuse('max', '"max" must be a whole number.');
      if (until === undefined && onMax !== undefined)
        refuse('onMax', '"onMax" says what happens when "until" never holds. Add "until", or remove it.');
    },
  },
);
