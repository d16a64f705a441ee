import cronstrue from 'cronstrue';
import { weekdays } from '../../model/workflow/triggers.ts';
import type { Schedule } from './times.ts';

function cronWords(cron: string, orLastDay = false): string {
  const [, minute, hour, day, weekday] = /^(\d\d?) (\d\d?) (\*|\d\d?) \* (\*|[0-7])$/.exec(cron) ?? [];
  if (!minute || !hour || (day !== '*' && weekday !== '*')) {
    try {
      return cronstrue.toString(cron, { use24HourTimeFormat: true });
    } catch {
      // Croner knows a few forms that cronstrue has no words for.
      return `On the schedule ${cron}`;
    }
  }
  const at = `at ${hour.padStart(2, '0')}:${minute.padStart(2, '0')}`;
  if (day !== '*') {
    const months = Number(day) < 29 || orLastDay ? 'every month' : 'every month that has one';
    return `On day ${Number(day)} of ${months}${orLastDay ? ', or its last day,' : ''} ${at}`;
  }
  if (weekday === '*') return `Every day ${at}`;
  return `Every ${weekdays[Number(weekday) % 7]!.replace(/^./, (first) => first.toUpperCase())} ${at}`;
}

export function scheduleWords(schedule: Schedule): string {
  const words =
    'once' in schedule
      ? `Once, on ${schedule.once.replace('T', ' at ')}`
      : cronWords(schedule.cron, schedule.orLastDay);
  return schedule.timezone ? `${words} (${schedule.timezone})` : words;
}
