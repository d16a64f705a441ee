import { isInside, statsOf } from '../../system/paths.ts';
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
