import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import { git } from '../git/git.ts';

/** Used in place of a run's commit, where any checkout of the project will do. */
export const anyCommitOf = (project: string): string => `project:${project}`;

/** What all clones of a workspace have in common: its first commit and its folder within that, or outside git its name. */
export async function projectOf(root: string, env: NodeJS.ProcessEnv): Promise<string> {
  const place = { dir: root, env };
  const name =
    env.BATON_TEMPORAL_PROJECT ||
    (await Promise.all([
      git(place, ['rev-list', '--max-parents=0', '--first-parent', 'HEAD']),
      git(place, ['rev-parse', '--show-prefix']),
    ]).then(
      (parts) => parts.map((part) => part.trim()).join('/'),
      () => basename(root),
    ));
  return createHash('sha256').update(name).digest('hex').slice(0, 12);
}
