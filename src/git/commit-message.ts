import { askGit, type Place } from './git.ts';
import { readRef } from './ref-files.ts';

const CONVENTIONAL = /^[a-z]+(\([^)]+\))?(?=!?: \S)/;
const LONGEST_SUBJECT = 72;
const SUBJECTS_READ = 10;

/** Many worktrees start from one commit, whose history never changes. */
let last: { head: string; subjects: string[] } | undefined;

/** The subjects of the latest commits, newest first, which show the repository's style. */
export async function recentSubjects(place: Place): Promise<string[]> {
  const head = readRef(place, 'HEAD');
  if (head && last?.head === head) return last.subjects;
  const log = ['rev-list', '--no-merges', `--max-count=${SUBJECTS_READ}`, '--format=>%s', head ?? 'HEAD', '--'];
  const lines = ((await askGit(place, log)) ?? '').split('\n');
  const subjects = lines.filter((line) => line.startsWith('>')).map((line) => line.slice(1, 200));
  if (head && subjects.length > 0) last = { head, subjects };
  return subjects;
}

function subjectFor(verb: string, [first = '', ...others]: string[]): string {
  const named = `${verb} ${first.replace(/\s+/g, ' ').trim()}${others.length > 0 ? ` and ${others.length} more` : ''}`;
  // commitlint refuses a subject that is long or ends in a full stop.
  if (named.length <= LONGEST_SUBJECT && !named.endsWith('.')) return named;
  return `${verb} ${others.length > 0 ? `${others.length + 1} files` : 'one file'}`;
}

/**
 * Subjects that name `files`, the likeliest to pass a commit-msg hook first. The later ones are for a hook that is newer
 * than the history, or that wants certain types or a scope.
 */
export function plainSubjects(files: string[], recent: string[]): string[] {
  const kinds = recent.flatMap((subject) => CONVENTIONAL.exec(subject)?.[0] ?? []);
  const scoped = kinds.find((kind) => kind.includes('('));
  const verbs = ['chore', ...kinds.slice(0, 1), ...(scoped ? [scoped] : [])].map((kind) => `${kind}: change`);
  if (kinds.length * 2 < recent.length) verbs.unshift('Change');
  return [...new Set(verbs)].map((verb) => subjectFor(verb, files));
}
