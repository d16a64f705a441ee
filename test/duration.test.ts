import { expect, test } from 'vitest';
import { resolveSettings } from '../src/app/settings.ts';
import { parseDuration } from '../src/model/duration.ts';
import { formatDuration } from '../src/model/format.ts';
import { sh } from './support/steps.ts';
import { workspace } from './support/workspace.ts';

test.each([
  [-5, '0 ms'],
  [999, '999 ms'],
  [999.6, '1.0 s'],
  [59_949, '59.9 s'],
  [59_950, '1 min 0 s'],
  [3_599_600, '1 h 0 min'],
  [100_800_000, '1 d 4 h'],
])('%d ms reads as %s', (ms, text) => {
  expect(formatDuration(ms)).toBe(text);
});

test.each([
  ['250ms', 250],
  ['30s', 30_000],
  ['1.1s', 1100],
  ['5m', 300_000],
  ['1h30m', 5_400_000],
  [' 2 days 3 min\r\n', 172_980_000],
  ...['', '5', 's', '-5s', '5M', '5 months', '1m30', '1,5s'].map((text) => [text, undefined]),
])('the duration %j is %s ms', (text, ms) => expect(parseDuration(text)).toBe(ms));

test('a duration stands wherever milliseconds do', async () => {
  const ws = workspace();
  const wait = (durationMs) => [{ id: 'a', type: 'wait', durationMs }];
  expect((await ws.run(wait('0.01s'))).result.durationMs).toBe(10);
  expect((await ws.run(wait('{{inputs.n}}s'), { n: 0.02 })).result.durationMs).toBe(20);
  expect((await ws.run({ timeout: '0.05s', steps: wait('1h') })).error).toContain('after 50 ms');
  expect((await ws.run({ defaults: { timeout: '0.05s' }, steps: [sh('a', 'sleep 30')] })).error).toContain(
    'after 50 ms',
  );
  expect((await workspace({}, { WORKFLOW_TIMEOUT: '0.05s' }).run(wait('1h'))).error).toContain('after 50 ms');
  expect(resolveSettings({}, { askTimeout: '2m' }).askTimeout).toBe(120_000);
  expect(() => resolveSettings({ BATON_ASK_TIMEOUT: 'soon' })).toThrow('BATON_ASK_TIMEOUT is "soon"');
  await expect(ws.run([sh('a', 'true', { timeout: '5 months' })])).rejects.toThrow('such as 30s or 5m');
});
