import { mkdirSync } from 'node:fs';
import { currentBranch } from '../git/repository.ts';
import type { Folders } from '../model/steps/effect.ts';
import type { EffectHandler, EffectHost } from './context.ts';
import { artifactsFolder } from './run-files.ts';

export async function foldersOf({ root, home, env }: EffectHost, workOf: string): Promise<Folders> {
  const branch = await currentBranch({ dir: root, env }).catch(() => undefined);
  return { dir: root, branch: branch ?? null, artifacts: artifactsFolder(home, workOf) };
}

export const folders: EffectHandler<'folders'> = {
  async run({ workOf }, { host }) {
    const found = await foldersOf(host, workOf);
    mkdirSync(found.artifacts, { recursive: true, mode: 0o700 });
    return found;
  },
};
