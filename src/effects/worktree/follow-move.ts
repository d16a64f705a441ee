import { openRepository } from '../../git/repository.ts';
import { isDisconnected, reconnect } from '../../git/worktrees.ts';
import type { EffectHost } from '../context.ts';
import { readRecord } from './records.ts';

/** Joins one of Baton's worktrees to its repository again, if that has been moved. Any other folder is left alone. */
export async function followMove({ root, env }: EffectHost, dir: string): Promise<void> {
  const record = isDisconnected({ dir }) && readRecord(dir);
  if (record) await reconnect(await openRepository(root, env), record);
}
