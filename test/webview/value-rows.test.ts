import { expect, test } from 'vitest';
import { readRows, templateOf } from '../../webview/samples/value-rows.ts';

const wait = (id, rest?) => ({ id, type: 'wait', ...rest });
const workflow = {
  steps: [
    { id: 'get-it', type: 'eval' },
    wait('waits-for-it', { after: ['each'] }),
    { id: 'each', type: 'iterator', after: ['get-it'], runSteps: [wait('first'), wait('here'), wait('next')] },
    wait('later', { after: [] }),
  ],
};
const SAMPLES = { 'steps.get-it': [['result', true]], 'steps.get-it.result': [['a b', false]] };

test('the values are those of the steps above that one can wait for, nearest first, and only open rows are read', async () => {
  const asked = [];
  const samplesOf = async ({ names }) => {
    asked.push(names.join('.'));
    return SAMPLES[names.join('.')].map(([name, opens]) => ({ name, opens, text: '' }));
  };
  const rows = await readRows(workflow, ['steps', 2, 'runSteps', 1], ({ id }) => id.includes('get-it'), samplesOf);
  expect(rows.map((row) => templateOf(row) ?? row.id)).toEqual([
    '{{steps.first}}',
    '{{steps.get-it}}',
    '{{steps.get-it.result}}',
    "{{steps.get-it.result['a b']}}",
    '{{steps.get-it.steps}}',
    '{{steps.get-it.skipped}}',
    '{{steps.get-it.failed}}',
    '{{steps.get-it.error}}',
    'inputs',
    'run',
  ]);
  expect(asked).toEqual(Object.keys(SAMPLES));
});
