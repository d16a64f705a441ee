import { formatDuration } from '../../model/format.ts';
import type { RunTarget } from '../services.ts';
import { statusLooks } from '../ui/run-labels.ts';
import { icon, type Row } from './tree.ts';

const TOOLTIP_LENGTH = 2000;

interface Facts {
  label: string;
  status: keyof typeof statusLooks;
  /** What the manifest's menus match. */
  tags: unknown[];
  /** Beside the label, the most useful first, since a narrow sidebar clips them. */
  brief: unknown[];
  /** The lines of the tooltip. */
  notes: unknown[];
}

const join = (parts: unknown[], between: string): string => parts.filter(Boolean).join(between);

/** What the rows of runs, steps and tries have in common. */
export function statusRow(target: RunTarget, { label, status, tags, brief, notes }: Facts): Row {
  const look = statusLooks[status];
  const description = join(brief, ' · ').slice(0, TOOLTIP_LENGTH);
  const word = brief.includes(look.word) ? undefined : look.word;
  return {
    ...target,
    id: `${target.root} ${target.runId} ${target.step ?? ''}`,
    label,
    description,
    tooltip: join([`${label}: ${look.word}`, ...notes], '\n').slice(0, TOOLTIP_LENGTH),
    accessibilityInformation: { label: join([label, word, description], ', ') },
    iconPath: icon(look.icon, look.colour),
    contextValue: join(tags, ' '),
    command: { title: 'Show Run', command: 'baton.showRun', arguments: [target] },
  };
}

export function took({ startedAt, endedAt }: { startedAt: number; endedAt?: number }): string | undefined {
  return endedAt === undefined ? undefined : formatDuration(endedAt - startedAt);
}

export function firstLine(text?: string): string | undefined {
  return text?.split('\n', 1)[0];
}
