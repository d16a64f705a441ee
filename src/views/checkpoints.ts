import type { LeftFile, StepChanges, Undone } from '../model/run/checkpoints.ts';

const REASONS: Record<LeftFile['reason'], string> = {
  edited: 'a later edit overlaps the change',
  unrecorded: 'it was too large to record, or not readable',
  unsure: "it changed after the run's process was lost, so the change may be yours",
  blocked: 'something is in its way, or it may not be written',
};

export const whyLeft = ({ reason }: LeftFile): string => REASONS[reason];

export function sharedNote({ sharedWith }: Pick<StepChanges, 'sharedWith'>): string | undefined {
  if (sharedWith.length === 0) return undefined;
  const more = sharedWith.length > 5 ? ` and ${sharedWith.length - 5} more` : '';
  return `This diff is shared with ${sharedWith.slice(0, 5).join(', ')}${more}, which ran in the same folder at the same time.`;
}

export function undoneLines({ files, left, notes, isIncomplete }: Omit<Undone, 'runId'>, dryRun = false): string[] {
  const words = dryRun
    ? { restored: 'Would restore', deleted: 'Would delete', left: 'Would leave' }
    : { restored: 'Restored', deleted: 'Deleted', left: 'Left' };
  return [
    ...(files.length + left.length === 0 && !isIncomplete ? ['There is nothing to take back.'] : []),
    ...files.map(({ path, action }) => `${words[action]} ${path}`),
    ...left.map(({ path, reason }) => `${words.left} ${path}: ${REASONS[reason]}.`),
    ...notes,
  ];
}
