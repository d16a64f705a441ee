import { asText, member, type Json } from '../../src/model/json.ts';
import { weekdays } from '../../src/model/workflow/triggers.ts';

/** The time of day and the day of a schedule, as far as it names one of each. */
function partsOf(schedule: Json | undefined): { at: string; weekday?: string; date?: number } {
  const dateIn = (text = ''): number | undefined => (/^\d+$/.test(text) ? Number(text) : undefined);
  const weekdayIn = (text = ''): string | undefined =>
    weekdays.find((name) => text.length >= 3 && name.startsWith(text.toLowerCase()));
  if (typeof schedule !== 'string') {
    const day = asText(member(schedule, 'day') ?? '');
    const [at = '09:00'] = /\d\d?:\d\d/.exec(asText(member(schedule, 'at') ?? '')) ?? [];
    return { at, weekday: weekdayIn(day), date: dateIn(day) };
  }
  // A sixth field, for seconds, comes first.
  const [minute, hour, date, , weekday] = schedule.trim().split(/\s+/).slice(-5);
  const first = (field = '', otherwise = ''): string => (/^\d+/.exec(field)?.[0] ?? otherwise).padStart(2, '0');
  return {
    at: `${first(hour, '9')}:${first(minute)}`,
    weekday: /^\d$/.test(weekday ?? '') ? weekdays[Number(weekday) % 7] : weekdayIn(weekday),
    date: dateIn(date),
  };
}

/** A schedule of another form, at the same time and on the same day. One that runs `once` is for the day after `now`. */
export function scheduleAs(form: string, before: Json | undefined, now = new Date()): Json {
  const { at, weekday, date } = partsOf(before);
  const [hour, minute] = at.split(':').map(Number);
  if (form === 'cron') return `${minute} ${hour} ${date ?? '*'} * ${weekday ? weekdays.indexOf(weekday) : '*'}`;
  // The schedule is read in local time, where the date may not be that of UTC.
  const tomorrow = new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() + 1)).toISOString().slice(0, 10);
  if (form === 'once') return { type: form, at: `${tomorrow}T${at.padStart(5, '0')}` };
  return form === 'daily'
    ? { type: form, at }
    : { type: form, at, day: form === 'weekly' ? (weekday ?? 'monday') : (date ?? 1) };
}
