import type { CalendarSpec, ScheduleSpec } from '@temporalio/client';
import { CronPattern } from 'croner';
import { nextTime, type Schedule } from './times.ts';

type Repeating = Extract<Schedule, { cron: string }>;

const YEARS_LISTED = 10;
const DAY_MS = 86_400_000;
const MONTHS = [
  'JANUARY',
  'FEBRUARY',
  'MARCH',
  'APRIL',
  'MAY',
  'JUNE',
  'JULY',
  'AUGUST',
  'SEPTEMBER',
  'OCTOBER',
  'NOVEMBER',
  'DECEMBER',
] as const;
const WEEKDAYS = ['SUNDAY', 'MONDAY', 'TUESDAY', 'WEDNESDAY', 'THURSDAY', 'FRIDAY', 'SATURDAY'] as const;

const numbersIn = (flags: number[], first = 0): number[] => flags.flatMap((set, index) => (set ? index + first : []));

/** Temporal has no "last day", "second Tuesday" or "this day or that weekday", so such days are listed, month by month. */
function listedDays(schedule: Repeating, days: string[], now: number): CalendarSpec[] {
  const daily = { ...schedule, cron: `${days.length > 3 ? '0 ' : ''}0 0 ${days.join(' ')}`, timezone: 'UTC' };
  const first = new Date(now - DAY_MS).getUTCFullYear();
  const months = new Map<string, CalendarSpec & { dayOfMonth: number[] }>();
  const end = Date.UTC(first + YEARS_LISTED + 1);
  for (let time = nextTime(daily, Date.UTC(first) - 1); time && time < end; time = nextTime(daily, time)) {
    const date = new Date(time);
    const [year, month] = [date.getUTCFullYear(), MONTHS[date.getUTCMonth()]!];
    if (!months.has(`${year} ${month}`)) months.set(`${year} ${month}`, { year, month, dayOfMonth: [] });
    months.get(`${year} ${month}`)!.dayOfMonth.push(date.getUTCDate());
  }
  return [...months.values()];
}

/** A schedule as Temporal takes it. Its own reading of cron differs from croner's, so it is given none. */
export function specOf(schedule: Schedule, now: number): ScheduleSpec {
  if ('once' in schedule) {
    const date = new Date(nextTime(schedule, 0)!);
    const day = { year: date.getUTCFullYear(), month: MONTHS[date.getUTCMonth()], dayOfMonth: date.getUTCDate() };
    return {
      calendars: [{ ...day, hour: date.getUTCHours(), minute: date.getUTCMinutes(), second: date.getUTCSeconds() }],
    };
  }
  const pattern = new CronPattern(schedule.cron);
  const times = { second: numbersIn(pattern.second), minute: numbersIn(pattern.minute), hour: numbersIn(pattern.hour) };
  const fields = schedule.cron.trim().split(/\s+/);
  const days = fields.slice(fields.length > 5 ? 3 : 2);
  const [day = '*', , weekday = '*'] = days;
  const isPlain =
    !schedule.orLastDay &&
    days.length <= 3 &&
    (day === '*' || weekday === '*') &&
    !/[LW]/i.test(day) &&
    !/[L#]/i.test(weekday);
  const dates: CalendarSpec[] = isPlain
    ? [
        {
          dayOfMonth: numbersIn(pattern.day, 1),
          month: MONTHS.filter((_, index) => pattern.month[index]),
          dayOfWeek: WEEKDAYS.filter((_, index) => pattern.dayOfWeek[index]),
        },
      ]
    : listedDays(schedule, days, now);
  const timezone = schedule.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  return { calendars: dates.map((date) => ({ ...date, ...times })), timezone };
}
