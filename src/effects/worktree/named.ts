import { resolve } from 'node:path';
import type { Effect } from '../../model/steps/effect.ts';
import type { EffectContext } from '../context.ts';

const RUNS_PROGRAMS: Effect['type'][] = ['shell', 'service', 'tool', 'agent'];

/** Readies the worktrees whose folders a step names, as its `cwd` or in any other field. Other steps load nothing. */
export async function withNamedWorktrees<Result>(
  effect: Effect,
  context: EffectContext,
  work: () => Promise<Result>,
): Promise<Result> {
  if (!RUNS_PROGRAMS.includes(effect.type)) return work();
  const [json, folder] = [JSON.stringify(effect), resolve(context.host.home, 'worktrees')];
  if (!json.includes(JSON.stringify(folder).slice(1, -1))) return work();
  return (await import('./visit.ts')).visiting(json, folder, context, work);
}
