import { numberOrTemplate } from './fields.ts';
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
  { durationMs: numberOrTemplate(0, { description: 'Milliseconds to wait. The deadline outlasts a restart.' }) },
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
