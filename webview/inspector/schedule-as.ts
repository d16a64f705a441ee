import { asText, member, type Json } from '../../src/model/json.ts';

/** A schedule of another form, at the same time of day. One that runs `once` is for the day after `now`. */
export function scheduleAs(form: string, before: Json | undefined, now = new Date()): Json {
  const [at = '09:00', hour = 9, minute = 0] = /(\d\d?):(\d\d)/.exec(asText(member(before, 'at') ?? '')) ?? [];
  if (form === 'cron') return `${Number(minute)} ${Number(hour)} * * *`;
  // The schedule is read in local time, where the date may not be that of UTC.
  const tomorrow = new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() + 1)).toISOString().slice(0, 10);
  if (form === 'once') return { type: form, at: `${tomorrow}T${at.padStart(5, '0')}` };
  return form === 'daily' ? { type: form, at } : { type: form, at, day: form === 'weekly' ? 'monday' : 1 };
}
