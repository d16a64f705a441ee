import { messageOf } from '../../model/errors.ts';
import type { Path } from '../../model/json.ts';
import {
  triggerInputs,
  weekdays,
  type Overlap,
  type Timing,
  type Trigger,
  type TriggerSource,
} from '../../model/workflow/triggers.ts';
import { isRequired, type Workflow, type WorkflowSource } from '../../model/workflow/workflow.ts';
import type { Checker } from '../check/findings.ts';

type Refuse = (path: Path, message: string) => undefined;

function lowerCalendar(
  { type, at, day }: Exclude<TriggerSource['schedule'], string | undefined>,
  refuse: Refuse,
): Timing | undefined {
  if (day !== undefined && (type === 'once' || type === 'daily'))
    return refuse(['schedule', 'day'], '"day" belongs to a weekly or monthly schedule.');
  if (type === 'once') {
    const date = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/.exec(at)?.[1];
    const once = at.replace(' ', 'T');
    // Date reads 30 February as a day in March.
    if (date && !Number.isNaN(Date.parse(once)) && new Date(date).toISOString().startsWith(date)) return { once };
    return refuse(['schedule', 'at'], '"at" must be a date and time, such as 2030-01-31T09:30.');
  }
  const [, hour, minute] = /^([01]?\d|2[0-3]):([0-5]\d)$/.exec(at) ?? [];
  if (!hour) return refuse(['schedule', 'at'], '"at" must be a time from 00:00 to 23:59.');
  const time = `${Number(minute)} ${Number(hour)}`;
  if (type === 'daily') return { cron: `${time} * * *` };
  if (type === 'monthly')
    return /^(0?[1-9]|[12]\d|3[01])$/.test(day ?? '')
      ? { cron: `${time} ${Number(day)} * *`, ...(Number(day) > 28 && { orLastDay: true }) }
      : refuse(['schedule', 'day'], 'A monthly schedule needs a "day" from 1 to 31.');
  const weekday = /^[0-7]$/.test(day ?? '')
    ? Number(day) % 7
    : weekdays.findIndex((name) => [name, name.slice(0, 3)].includes(day?.toLowerCase() ?? ''));
  return weekday >= 0
    ? { cron: `${time} * * ${weekday}` }
    : refuse(['schedule', 'day'], 'A weekly schedule needs a "day", such as monday.');
}

async function lowerCron(cron: string, refuse: Refuse): Promise<Timing | undefined> {
  const { Cron, CronPattern } = await import('croner');
  try {
    new CronPattern(cron);
    // From a fixed day, so that a file never turns invalid by growing old.
    if (new Cron(cron, { utcOffset: 0 }).nextRun(new Date('2000-01-01'))) return { cron };
    return refuse(['schedule'], 'This schedule is never due. Check its day and month.');
  } catch (error) {
    const reason = messageOf(error).replace(/^CronPattern: |\.$/g, '');
    return refuse(['schedule'], `This is not a cron expression: ${reason}. "30 9 * * 1" is 09:30 on Mondays.`);
  }
}

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

function lowerPatterns(given: string | string[], refuse: Refuse): string[] | undefined {
  const patterns: string[] = [];
  for (const [index, text] of [given].flat().entries()) {
    const path = Array.isArray(given) ? ['pattern', index] : ['pattern'];
    const not = /^!(?!\()/.test(text.trim()) ? '!' : '';
    const glob = text.trim().slice(not.length).replaceAll('\\', '/');
    if (/^(\/|~\/|[a-z]:\/)|(^|[/{,])\.\.($|[/},])/i.test(glob))
      return refuse(path, `"${text}" leaves the workspace. Write it from the workspace's folder, as "src/**/*.ts".`);
    const parts = glob.replace(/\/$/, '/**').split('/');
    patterns.push(not + (parts.filter((part) => part !== '.' && part !== '').join('/') || '**'));
  }
  if (patterns.some((pattern) => !/^!(?!\()/.test(pattern))) return patterns;
  return refuse(['pattern'], 'No file can match. Add a glob that does not start with "!", such as "src/**".');
}

async function lowerTrigger(
  source: TriggerSource,
  own: Overlap | undefined,
  refuse: Refuse,
): Promise<Trigger | undefined> {
  const { event, pattern, schedule, timezone, webhook, overlap = own } = source;
  if (overlap === 'parallel' && own && own !== overlap)
    return refuse(
      ['overlap'],
      `The workflow's "overlap: ${own}" lets no two runs go on at once. Remove one of the two.`,
    );
  if ([event, schedule, webhook].filter((given) => given !== undefined).length !== 1)
    return refuse([], 'A trigger has one of "event", "schedule" and "webhook". List several under "triggers".');
  if (pattern !== undefined && !event) return refuse(['pattern'], '"pattern" belongs to a trigger with "event".');
  if (timezone !== undefined && !schedule)
    return refuse(['timezone'], '"timezone" belongs to a trigger with "schedule".');
  if (event) {
    if (!pattern) return refuse(['event'], 'A file trigger needs a "pattern", such as "src/**/*.ts".');
    const patterns = lowerPatterns(pattern, refuse);
    return patterns && { kind: 'file', event, patterns, overlap: overlap ?? 'queue' };
  }
  if (!schedule) return webhook ? { kind: 'webhook', overlap: overlap ?? 'queue' } : undefined;
  if (timezone !== undefined && !isTimeZone(timezone))
    return refuse(['timezone'], `"${timezone}" is not a time zone. Use a name such as Europe/Paris or UTC.`);
  const timing = typeof schedule === 'string' ? await lowerCron(schedule, refuse) : lowerCalendar(schedule, refuse);
  return timing && { kind: 'schedule', ...timing, ...(timezone && { timezone }), overlap: overlap ?? 'skip' };
}

type Written = Pick<WorkflowSource, 'trigger' | 'triggers' | 'overlap'>;

function placed({ trigger, triggers = [] }: Written): [TriggerSource, Path][] {
  const sources = triggers.map((source, index): [TriggerSource, Path] => [source, ['triggers', index]]);
  return trigger ? [[trigger, ['trigger']], ...sources] : sources;
}

/** Nobody is there to give a value to a run that a schedule or a file starts. */
export function checkTriggerInputs(written: Written, { inputs }: Workflow, checker: Checker): void {
  for (const [{ event, schedule }, path] of placed(written)) {
    if (!event && !schedule) continue;
    const kind = event ? 'file' : 'schedule';
    for (const [name, input] of Object.entries(inputs)) {
      if (!isRequired(input) || Object.hasOwn(triggerInputs[kind], name)) continue;
      const message = `A ${kind} trigger cannot supply the input "${name}". Give it a "default" under "inputs".`;
      checker.add({ code: 'bad-trigger', message, path, atKey: true });
    }
  }
}

/** `trigger` and `triggers` as one list, with defaults filled in. */
export async function lowerTriggers(written: Written, checker: Checker): Promise<Trigger[]> {
  const lowered: Trigger[] = [];
  for (const [source, base] of placed(written)) {
    const one = await lowerTrigger(source, written.overlap, (path, message) => {
      checker.add({ code: 'bad-trigger', message, path: [...base, ...path], atKey: path.length === 0 });
      return undefined;
    });
    if (one) lowered.push(one);
  }
  return lowered;
}
