import type { Connections } from '../../mcp/connections.ts';
import { isInside } from '../../system/paths.ts';
import type { EffectHost, Resource } from '../context.ts';

type Pools = Resource & { byFolder: Map<string, Connections> };

function createPools(): Pools {
  const byFolder = new Map<string, Connections>();
  return { byFolder, close: async () => void (await Promise.all([...byFolder.values()].map((pool) => pool.close()))) };
}

/** A local server works on the folder that it starts in, so each worktree has servers of its own. */
export function poolIn(host: EffectHost, folder: string, create: () => Connections): Connections {
  const { byFolder } = host.shared(createPools);
  if (!byFolder.has(folder)) byFolder.set(folder, create());
  return byFolder.get(folder)!;
}

export async function closePoolsIn(host: EffectHost, top: string): Promise<void> {
  const { byFolder } = host.shared(createPools);
  for (const [folder, pool] of byFolder) if (isInside(top, folder) && byFolder.delete(folder)) await pool.close();
}
