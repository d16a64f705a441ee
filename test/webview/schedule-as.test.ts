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

test.each([
  ['45 6 * * *', 'daily', { type: 'daily', at: '06:45' }],
  ['0 30 18 * * FRI', 'weekly', { type: 'weekly', at: '18:30', day: 'friday' }],
  ['5 0 15 * *', 'monthly', { type: 'monthly', at: '00:05', day: 15 }],
  ['*/10 * * * *', 'daily', { type: 'daily', at: '09:00' }],
  [{ type: 'weekly', at: '07:15', day: 'Friday' }, 'cron', '15 7 * * 5'],
])('%j keeps its time and day as %s', (before, form, after) => {
  expect(scheduleAs(form, before)).toEqual(after);
});
