import { isInside, realPath, statsOf } from '../../system/paths.ts';
import { EffectFailure, type EffectContext } from '../context.ts';
import { inTurn } from './folder-turns.ts';

interface Stay {
  directory: string;
  /** The step's context, and the one that it has in the worktree that it works in. */
  outer: EffectContext;
  inner: EffectContext;
  readOnly: boolean;
  /** It continues a session, which stays in its own folder. */
  continues: boolean;
}

/** An absolute `cwd`, or a session that began in the workspace, would have an agent write in the user's own files. */
export function requireApartFromWorkspace(directory: string, { host, worktree }: EffectContext): void {
  const isIn = (folder: string): boolean => isInside(realPath(folder), realPath(directory));
  if (!worktree || !isIn(host.root) || isIn(worktree)) return;
  const advice = 'Give "cwd" from the workspace, and continue only sessions that began in the worktree.';
  throw new EffectFailure(`The agent works in a worktree, so it cannot write in ${directory}. ${advice}`);
}

/** Does an agent's `work` once its folder is fit for it: set up where it is a step's worktree, and free of other runs' writers. */
export async function inAgentFolder<Value>(stay: Stay, work: () => Promise<Value>): Promise<Value> {
  const { directory, outer, inner, readOnly, continues } = stay;
  const own = inner.worktree !== outer.worktree && inner.worktree;
  if (own && !continues && !isInside(own, directory))
    throw new EffectFailure(
      '"cwd" leads out of the step\'s worktree. Name a folder of the repository, from the workspace.',
    );
  if (own && inner.preparation?.setup) await (await import('../worktree/set-up.ts')).setUp(inner);
  if (!continues && !statsOf(directory)?.isDirectory())
    throw new EffectFailure(`The agent cannot work in ${directory}: there is no such folder.`);
  return readOnly ? work() : inTurn(inner, directory, work);
}
