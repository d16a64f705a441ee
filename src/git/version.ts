const OLDEST = '2.30';

/** What to tell the user, given what `git --version` printed, where that git lacks options that worktrees need. */
export function whyTooOld(printed: string): string | undefined {
  const version = /\d+\.\d+(\.\d+)?/.exec(printed)?.[0];
  if (!version || version.localeCompare(OLDEST, 'en', { numeric: true }) >= 0) return undefined;
  return `Git ${version} is too old for worktrees and merges. Install ${OLDEST} or later.`;
}
