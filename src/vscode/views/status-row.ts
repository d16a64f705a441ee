import { statusWords, type ShownStatus } from '../../views/labels.ts';
import type { RunTarget } from '../services.ts';
import { statusIcons } from '../ui/run-labels.ts';
import { icon, type Row } from './tree.ts';

const TOOLTIP_LENGTH = 2000;

interface Facts {
  label: string;
  status: ShownStatus;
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
  const look = statusIcons[status];
  const description = join(brief, ' · ').slice(0, TOOLTIP_LENGTH);
  const word = brief.some((part) => typeof part === 'string' && part.startsWith(statusWords[status]))
    ? undefined
    : statusWords[status];
  return {
    ...target,
    id: `${target.root} ${target.runId} ${target.step ?? ''}`,
    label,
    description,
    tooltip: join([`${label}: ${statusWords[status]}`, ...notes], '\n').slice(0, TOOLTIP_LENGTH),
    accessibilityInformation: { label: join([label, word, description], ', ') },
    iconPath: icon(look.icon, look.colour),
    contextValue: join(tags, ' '),
    command: { title: 'Show Run', command: 'baton.showRun', arguments: [target] },
  };
}

export function firstLine(text?: string): string | undefined {
  return text?.split('\n', 1)[0];
}
