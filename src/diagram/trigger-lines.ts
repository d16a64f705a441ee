import { asText, isObject, member, type Json, type JsonObject } from '../model/json.ts';

/** The height of each line on the start's box. */
export const TRIGGER_LINE = 26;

interface TriggerLine {
  icon: string;
  label: string;
  detail: string;
}

const words = (...parts: (Json | undefined)[]): string => parts.flatMap((part) => (part ? asText(part) : [])).join(' ');

function lineOf({ event, pattern, schedule, timezone, webhook }: JsonObject): TriggerLine[] {
  if (isObject(schedule)) {
    const label = words(schedule.type ?? 'schedule').replace(/^./, (first) => first.toUpperCase());
    return [{ icon: 'calendar', label, detail: words(schedule.day, schedule.at, timezone) }];
  }
  if (schedule) return [{ icon: 'calendar', label: 'Schedule', detail: words(schedule, timezone) }];
  if (event === 'file.save') return [{ icon: 'save', label: 'On save', detail: words(...[pattern].flat()) }];
  if (event ?? pattern) return [{ icon: 'eye', label: 'On change', detail: words(...[pattern].flat()) }];
  return webhook ? [{ icon: 'plug', label: 'Webhook', detail: '' }] : [];
}

/** What starts a workflow by itself. Its triggers may be half written. */
export function triggerLines(workflow: Json): TriggerLine[] {
  return [member(workflow, 'trigger'), member(workflow, 'triggers')].flat().filter(isObject).flatMap(lineOf);
}
