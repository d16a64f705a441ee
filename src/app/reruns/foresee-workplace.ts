import { resolve } from 'node:path';
import type { EffectHost } from '../../effects/context.ts';
import { foldersOf } from '../../effects/folders.ts';
import { namesFor, surveyWorktree } from '../../effects/run-worktree/open.ts';
import { recordFor } from '../../effects/worktree/records.ts';
import { openRepository } from '../../git/repository.ts';
import type { JsonObject } from '../../model/json.ts';
import type { Effect, OpenedWorktree } from '../../model/steps/effect.ts';

async function foreseeWorktree(effect: Effect<'openWorktree'>, host: EffectHost): Promise<OpenedWorktree> {
  const repository = await openRepository(host.root, host.env);
  const { dir: top, branch } = namesFor(host, effect);
  const record = recordFor(top, branch, '');
  const { isNew, continues } = await surveyWorktree(repository, record, effect);
  return { top, dir: resolve(top, repository.prefix), branch, base: record.base, isNew, continues };
}

/** What the effects that give a run its place would answer in a rerun. Nothing is made. */
export function foreseeWorkplace(effect: Effect, host: EffectHost): Promise<JsonObject> | undefined {
  if (effect.type === 'openWorktree') return foreseeWorktree(effect, host);
  if (effect.type === 'folders') return foldersOf(host, effect.workOf);
  return effect.type === 'closeWorktree' ? Promise.resolve({}) : undefined;
}
