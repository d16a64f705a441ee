import { askGit, git, type Place } from '../../git/git.ts';
import { BatonError, codeOf, messageOf } from '../../model/errors.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Workflow } from '../../model/workflow/workflow.ts';

/** These undo the user's settings for colours, prefixes and diff programs. */
const PLAIN = ['--no-color', '--no-ext-diff', '--no-textconv', '--src-prefix=a/', '--dst-prefix=b/'];

export async function stagedDiff(place: Place): Promise<string> {
  if ((await askGit(place, ['rev-parse', '--git-dir'])) === undefined)
    throw new BatonError('nothing-to-take', 'This folder is not in a git repository, so nothing is staged.');
  const diff = await git(place, ['-c', 'core.quotePath=false', 'diff', '--cached', ...PLAIN]);
  if (diff === '') throw new BatonError('nothing-to-take', 'No changes are staged in git.');
  return `${diff}\n`;
}

/** Values for the named inputs, which take the staged diff. With nothing staged, a default stands. */
export async function stagedInputs(place: Place, { id, inputs }: Workflow, names: string[]): Promise<JsonObject> {
  try {
    const diff = await stagedDiff(place);
    return Object.fromEntries(names.map((name) => [name, diff]));
  } catch (error) {
    if (codeOf(error) !== 'nothing-to-take') throw error;
    const needed = names.find((name) => inputs[name]!.default === undefined);
    if (needed === undefined) return {};
    throw new BatonError(
      'bad-input',
      `Cannot run "${id}". ${messageOf(error)} Stage some, or give the input "${needed}".`,
    );
  }
}
