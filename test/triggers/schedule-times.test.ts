import { expect, test } from 'vitest';
import { lastTime, nextTime } from '../../src/triggers/schedule/times.ts';
import { workspace } from '../support/workspace.ts';
import { quick, setClock } from './schedule-support.ts';

async function checked(definition) {
  const ws = workspace();
  return (await ws.app()).check(ws.define('job', { steps: quick, ...definition }));
}

const monthly = (day) => ({ type: 'monthly', day, at: '08:00' });

test.each([
  [{ type: 'daily', at: '9:05' }, 'Asia/Kolkata', 'Every day at 09:05', '2030-02-01T03:35Z'],
  [{ type: 'weekly', day: 'Mon', at: '09:30' }, 'Europe/Paris', 'Every Monday at 09:30', '2030-02-04T08:30Z'],
  [monthly(15), 'UTC', 'On day 15 of every month at 08:00', '2030-02-15T08:00Z'],
  [monthly(30), 'UTC', 'On day 30 of every month, or its last day, at 08:00', '2030-02-28T08:00Z'],
  [monthly(31), 'UTC', 'On day 31 of every month, or its last day, at 08:00', '2030-02-28T08:00Z'],
  ['0 8 31 * *', 'UTC', 'On day 31 of every month that has one at 08:00', '2030-03-31T08:00Z'],
  ['*/5 * * * *', 'UTC', 'Every 5 minutes', '2030-01-31T12:05Z'],
  ['0 0 29 2 *', 'UTC', 'At 00:00, on day 29 of the month, only in February', '2032-02-29T00:00Z'],
  [{ type: 'once', at: '2030-06-01 09:00' }, 'Asia/Tokyo', 'Once, on 2030-06-01 at 09:00', '2030-06-01T00:00Z'],
  [{ type: 'once', at: '2030-06-01T09:00+02:00' }, 'UTC', 'Once, on 2030-06-01 at 09:00+02:00', '2030-06-01T07:00Z'],
  [{ type: 'once', at: '2020-06-01T09:00' }, 'UTC', 'Once, on 2020-06-01 at 09:00', undefined],
])('%j in %s has words and a next time', async (schedule, timezone, words, next) => {
  setClock('2030-01-31T12:00Z');
  const { triggers, problems } = await checked({ trigger: { schedule, timezone } });
  expect(problems).toEqual([]);
  expect(triggers.list).toEqual([
    { kind: 'schedule', words: `${words} (${timezone})`, next: next && Date.parse(next) },
  ]);
});

test('other triggers have words', async () => {
  const { triggers } = await checked({ triggers: [{ event: 'file.save', pattern: '*.ts' }, { webhook: true }] });
  expect(triggers.list.map(({ words }) => words)).toEqual(['When *.ts is saved', 'When its webhook is called']);
});

test.each([
  [{ trigger: { schedule: '0 0 30 2 *' } }, 'never due'],
  [{ trigger: { schedule: 'every day' } }, 'not a cron expression'],
  [{ trigger: { schedule: '@daily' }, inputs: { who: 'string' } }, 'cannot supply the input "who"'],
  [
    { trigger: { event: 'file.save', pattern: '*' }, steps: [{ ...quick[0], command: 'echo {{inputs.who}}' }] },
    'cannot supply the input "who"',
  ],
])('%j is an error', async (definition, message) => {
  const { problems } = await checked(definition);
  expect(problems).toMatchObject([{ severity: 'error', message: expect.stringContaining(message) }]);
});

test.each([
  { trigger: { schedule: '@daily' }, inputs: { who: { type: 'string', default: '' } } },
  { trigger: { event: 'file.save', pattern: '*' }, inputs: { changedFile: 'string' } },
  { trigger: { webhook: true }, inputs: { who: 'string' } },
])('%j has all its inputs', async (definition) => {
  expect((await checked(definition)).problems).toEqual([]);
});

function timesIn(schedule, from, to) {
  const times = [];
  for (let time = nextTime(schedule, Date.parse(from)); time <= Date.parse(to); time = nextTime(schedule, time))
    times.push(time);
  return times;
}

test.each(['America/New_York', 'Europe/London', 'Australia/Lord_Howe', 'America/Santiago'])(
  'a time of day comes once on each day of a year in %s, and any gap ends in its last time',
  (timezone) => {
    for (const cron of ['30 0 * * *', '30 1 * * *', '15 2 * * *']) {
      const schedule = { cron, timezone };
      const times = timesIn(schedule, '2030-01-01T12:00Z', '2031-01-01T12:00Z');
      expect(times).toHaveLength(365);
      for (const index of [0, 1, 68, 306])
        for (const late of [0, 3_600_000]) expect(lastTime(schedule, times[0], times[index] + late)).toBe(times[index]);
    }
  },
);

test.each(['2030-03-10', '2030-11-03'])('an interval keeps its pace on %s', (day) => {
  const times = timesIn({ cron: '*/15 * * * *', timezone: 'America/New_York' }, `${day}T00:00Z`, `${day}T12:00Z`);
  expect(times).toHaveLength(48);
});
