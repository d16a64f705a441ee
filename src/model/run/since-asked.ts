/** What has changed in a run's folder since it asked a question. */
export interface SinceAsked {
  /** The first of them, by their paths from the workspace. */
  files: string[];
  count: number;
  /** Only where it has changed. A detached `HEAD` has no name. */
  branch?: { from?: string; to?: string };
}

/** The error's code for an answer that needs a second yes. The first line of its message says why. */
export const NEEDS_ANYWAY = 'needs-anyway';

export const isUnchanged = ({ count, branch }: SinceAsked): boolean => count === 0 && !branch;

const headText = (branch: string | undefined): string => (branch ? `"${branch}"` : 'a detached HEAD');

export const branchText = ({ from, to }: NonNullable<SinceAsked['branch']>): string =>
  `The branch has changed from ${headText(from)} to ${headText(to)}.`;

export const filesTitle = (count: number): string =>
  `${count === 1 ? '1 file has' : `${count} files have`} changed since this was asked`;

/** Empty where nothing has changed. */
export function sinceAskedText({ files, count, branch }: SinceAsked, most = 10): string {
  const shown = files.slice(0, most);
  return [
    ...(branch ? [branchText(branch)] : []),
    ...(count > 0 ? [`${filesTitle(count)}:`] : []),
    ...shown.map((file) => `  ${/[\n\r]/.test(file) ? JSON.stringify(file) : file}`),
    ...(count > shown.length ? [`  and ${count - shown.length} more`] : []),
  ].join('\n');
}
