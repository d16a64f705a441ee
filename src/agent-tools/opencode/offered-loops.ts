import { Catalog } from '../../app/catalog/catalog.ts';
import { consentsIn } from '../../app/catalog/consents.ts';
import { findRoot } from '../../app/find-root.ts';
import { resolveSettings } from '../../app/settings.ts';
import type { SlashCommand } from '../tool.ts';
import { loopCommand } from '../tools/loop-commands.ts';

/**
 * OpenCode needs its commands at startup. Reading the files here avoids starting a Baton process, and runs no user
 * code.
 */
export async function offeredLoops(directory: string, env: NodeJS.ProcessEnv): Promise<SlashCommand[]> {
  const { dirs, home } = resolveSettings(env);
  const options = { root: findRoot(directory), env, consents: consentsIn(home), loaded: (): void => undefined };
  const catalog = new Catalog(dirs, { ...options, policy: () => 'never' });
  return (await catalog.loops()).map(({ id, workflow }) => loopCommand(id, workflow?.description));
}
