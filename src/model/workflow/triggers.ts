import { Type, type Static } from '@sinclair/typebox';
import { closed, oneOf } from '../steps/fields.ts';

const { Optional } = Type;

export const weekdays = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];

const calendarSchema = Type.Object(
  {
    type: oneOf(['once', 'daily', 'weekly', 'monthly'], { description: 'How often: once, daily, weekly or monthly.' }),
    at: Type.String({ description: 'The time, as 09:30. For `once`, a date and time, as 2030-01-31T09:30.' }),
    day: Optional(Type.String({ description: 'For `weekly` a weekday, and for `monthly` a day from 1 to 31.' })),
  },
  closed,
);

export const overlaps = ['queue', 'skip', 'restart', 'parallel'] as const;
export type Overlap = (typeof overlaps)[number];

export const triggerSchema = Type.Object(
  {
    event: Optional(
      oneOf(['file.change', 'file.save'], { description: 'Any change to a file, or only a save in the editor.' }),
    ),
    pattern: Optional(
      Type.Union([Type.String({ minLength: 1 }), Type.Array(Type.String({ minLength: 1 }))], {
        description:
          'A glob of the files, from the workspace, or a list of globs. One that starts with ! leaves files out.',
        expected: 'a glob or a list of globs',
      }),
    ),
    schedule: Optional(
      Type.Union([Type.String({ minLength: 1 }), calendarSchema], {
        description: 'When to run.',
        expected: 'a cron expression, or a map with "type" (once, daily, weekly, monthly) and "at"',
      }),
    ),
    timezone: Optional(Type.String({ description: "The schedule's time zone. Left out, it is the machine's." })),
    webhook: Optional(Type.Boolean({ description: 'Run when the webhook is called.' })),
    overlap: Optional(oneOf(overlaps, { description: 'What to do while an earlier run goes on.' })),
  },
  { ...closed, description: 'What starts the workflow by itself.', editor: 'json' },
);

export type TriggerSource = Static<typeof triggerSchema>;

/**
 * A schedule that repeats is always `cron`; one that does not is `once`, an ISO date and time. With `orLastDay`, a month
 * that lacks the day has its last day instead.
 */
export type Timing = { cron: string; orLastDay?: true } | { once: string };

/** A checked trigger. */
export type Trigger = { overlap: Overlap } & (
  | { kind: 'file'; event: NonNullable<TriggerSource['event']>; patterns: string[] }
  | ({ kind: 'schedule'; timezone?: string } & Timing)
  | { kind: 'webhook' }
);

/** A trigger as lists show it. `next` is when a schedule is due. */
export interface TriggerView {
  kind: Trigger['kind'];
  words: string;
  next?: number;
}

/** Whether a workflow's triggers fire. They are `disabled` until the user has consented to the file as it is. */
export type TriggerState = 'disabled' | 'paused' | 'armed';

export interface WebhookAddress {
  url: string;
  secret: string;
  /** A command that calls it. */
  curl: string;
}

interface SuppliedInput {
  type: 'string' | 'array' | 'object';
  optional: true;
  description: string;
}

/** The inputs that each kind gives to its runs. A run by hand may give them too. */
export const triggerInputs: Record<Trigger['kind'], Record<string, SuppliedInput>> = {
  file: {
    changedFile: { type: 'string', optional: true, description: 'The file that changed, from the workspace.' },
    changedFiles: { type: 'array', optional: true, description: 'Every file that changed.' },
  },
  schedule: {},
  webhook: { payload: { type: 'object', optional: true, description: 'The body of the call.' } },
};
