const MOST_NAMED = 10;

/** `into` is set where that is not the branch that is checked out. */
export type LandingItem = { branch: string; files: string[]; reason?: string; into?: string };

export const someOf = (names: string[]): string =>
  names.slice(0, MOST_NAMED).join(', ') + (names.length > MOST_NAMED ? ', …' : '');

export function lineOf(
  status: 'merged' | 'conflicts' | 'skipped',
  { branch, files, reason, into }: LandingItem,
): string {
  const named = someOf(files);
  if (status === 'merged') return `Merged ${branch}${into ? ` into ${into}` : ''}${named && ` (${named})`}`;
  if (status === 'conflicts') return `${branch} conflicts in ${named}. Merge it by hand.`;
  return `Skipped ${branch}. ${reason}${named && ` (${named})`}`;
}

/** What is committed, for a step that fails because some of its branches are not. */
export function whatLanded(merged: LandingItem[], total: number): string[] {
  if (merged.length === 0) return total > 1 ? ['Nothing was merged.'] : [];
  const lines = merged.slice(0, MOST_NAMED).map((item) => lineOf('merged', item));
  const more = merged.length > MOST_NAMED ? [`… and ${merged.length - MOST_NAMED} more.`] : [];
  return [`${merged.length} of ${total} branches landed, and that stays committed:`, ...lines, ...more];
}
