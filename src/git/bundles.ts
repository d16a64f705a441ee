import { git, type Place } from './git.ts';
import { tipOf } from './repository.ts';

/** A file that holds the commits up to `tip`. */
export type Bundle = { file: string; tip: string };

/** Leaves out what `known` holds, which whoever reads the bundle must therefore have. */
export async function bundle(place: Place, branch: string, known: string, file: string): Promise<void> {
  await git(place, ['bundle', 'create', '--quiet', file, `refs/heads/${branch}`, `^${known}`]);
}

/** Takes the commits in, and makes the branch. One that is there already stays where it is. */
export async function unbundle(place: Place, branch: string, { file, tip }: Bundle): Promise<void> {
  await git(place, ['bundle', 'unbundle', file]);
  if (!(await tipOf(place, branch))) await git(place, ['update-ref', `refs/heads/${branch}`, tip, '']);
}
