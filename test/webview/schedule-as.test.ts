import { expect, onTestFinished, test, vi } from 'vitest';
import { scheduleAs } from '../../webview/inspector/schedule-as.ts';

test.each([
  ['Pacific/Auckland', '2030-02-02T07:30'],
  ['America/Los_Angeles', '2030-02-01T07:30'],
])('a schedule that is made to run once is for tomorrow in %s', (zone, at) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv('TZ', zone);
  expect(scheduleAs('once', { type: 'daily', at: '7:30' }, new Date('2030-01-31T22:00Z'))).toEqual({
    type: 'once',
    at,
  });
});
