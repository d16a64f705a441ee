import { Cron, CronPattern } from 'croner';
import type { Trigger } from '../../model/workflow/triggers.ts';
import { offsetAt, timesOf } from './zone.ts';

export type Schedule = Extract<Trigger, { kind: 'schedule' }>;

/** Longer than any change of the clocks. */
const NEAR_MS = 3 * 3_600_000;

/** The next clock reading that fits. Croner sees only UTC, so that what a change of the clocks means is decided here. */
function nextReading({ cron, orLastDay }: Extract<Schedule, { cron: string }>, after: number): number | undefined {
  const [minute, hour, day] = cron.split(' ');
  const pattern = new Cron(orLastDay ? `${minute} ${hour} 28-31 * *` : cron, { utcOffset: 0 });
  const fits = (date: Date): boolean => {
    const last = new Date(Date.UTC(date.getUTCFullYear(), date.getUTCMonth() + 1, 0)).getUTCDate();
    return date.getUTCDate() === Math.min(Number(day), last);
  };
  let next = pattern.nextRun(new Date(after));
  while (next && orLastDay && !fits(next)) next = pattern.nextRun(next);
  return next?.getTime();
}

function timesNear(schedule: Schedule, after: number): number[] {
  const { timezone } = schedule;
  if ('once' in schedule)
    return /(Z|[+-]\d\d:\d\d)$/.test(schedule.once)
      ? [Date.parse(schedule.once)]
      : timesOf(Date.parse(`${schedule.once}Z`), timezone).slice(0, 1);
  // A time of day comes once when the clocks go back, but what runs in every hour goes on through the repeated one.
  const everyHour = new CronPattern(schedule.cron).hour.every(Boolean);
  const offsets = new Set([-NEAR_MS, NEAR_MS].map((away) => offsetAt(after + away, timezone)));
  return [...offsets].flatMap((offset) => {
    const reading = nextReading(schedule, after + offset);
    return reading === undefined ? [] : timesOf(reading, timezone).slice(0, everyHour ? 2 : 1);
  });
}

/** The first time that a schedule is due, later than `after`. */
export function nextTime(schedule: Schedule, after: number): number | undefined {
  const times = timesNear(schedule, after).filter((time) => time > after);
  return times.length > 0 ? Math.min(...times) : undefined;
}

/** The last time that a schedule was due by `now`, given an earlier one. It bisects, since millions may lie between. */
export function lastTime(schedule: Schedule, known: number, now: number): number {
  let [last, bound] = [known, now];
  for (let from = last; last < bound; from = Math.floor((last + bound) / 2)) {
    const next = nextTime(schedule, from) ?? Infinity;
    if (next <= now) last = next;
    else bound = from;
  }
  return last;
}
