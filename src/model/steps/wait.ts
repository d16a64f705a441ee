import { millisecondsOrTemplate } from './fields.ts';
import { always, never, none, stepRecord } from './record.ts';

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
  {
    durationMs: millisecondsOrTemplate(0, {
      description: 'How long to wait, as `30s` or in milliseconds. The deadline outlasts a restart.',
    }),
  },
  {
    kind: 'control',
    writes: never,
    safeToRepeat: always,
    asksPerson: never,
    needs: none,
    calls: none,
    quietOutputs: () => ({ completed: true, durationMs: 0 }),
    body: null,
  },
);
