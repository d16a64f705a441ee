import { count } from '../format.ts';

/** Something that has changed under a finished step, so that running it now might give another result. */
export type Change = {
  /**
   * - `folder` has gained or lost a file that cannot be named.
   * - `onFailure` or `finally` has run the step `name`, which may have undone the work.
   * - `run` has since run the step with other inputs.
   * - `unknown` is all that can be said of a step whose run recorded too little.
   */
  kind: 'file' | 'folder' | 'commit' | 'branch' | 'variable' | 'onFailure' | 'finally' | 'run' | 'unknown';
  name: string;
};

/** The steps that a rerun would reuse although something has changed under them. */
export type Doubts = {
  /** Labels, in the order in which they would be reused. */
  steps: string[];
  changes: Change[];
  /** The step to give as `from`, where that alone runs them all again. */
  from?: string;
};

const MOST_NAMED = 5;

export function someOf(names: string[], most = MOST_NAMED): string {
  const more = names.length > most ? ` and ${names.length - most} more` : '';
  return names.slice(0, most).join(', ') + more;
}

const wordings: Record<Change['kind'], (names: string[]) => string> = {
  branch: ([name]) => (name ? `the branch (${name})` : 'the branch'),
  commit: ([name]) => (name ? `the commit (${name})` : 'the commit'),
  file: (names) => (names.length > MOST_NAMED ? `${count(names.length, 'file')}: ` : '') + someOf(names),
  folder: (names) => `files added or removed in ${someOf(names.map((name) => `${name || '.'}/`))}`,
  variable: (names) => someOf(names.map((name) => `$${name}`)),
  onFailure: (names) => `"onFailure" ran ${someOf(names)}, which may have undone their work`,
  finally: (names) => `"finally" ran ${someOf(names)}, which may have undone their work`,
  run: (names) => `run ${someOf(names)} ran them with other inputs, and may have replaced their files`,
  unknown: () => 'perhaps anything, since an earlier Baton reused them and kept no record',
};

/** A phrase for each kind of change. */
export function describeChanges(changes: Change[]): string[] {
  return Object.entries(wordings).flatMap(([kind, word]) => {
    const names = changes.filter((change) => change.kind === kind).map(({ name }) => name);
    return names.length > 0 ? word(names) : [];
  });
}
