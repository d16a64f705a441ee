import path from 'node:path';
import type { Backend } from '../../agents/backend.ts';
import { OpenCodeService } from '../../agents/opencode/service.ts';
import type { EffectContext, EffectHost } from '../context.ts';

function createService({ programs, root, env, home, agents }: EffectHost): OpenCodeService {
  const stateDir = path.join(home, 'opencode');
  return new OpenCodeService({ program: programs.opencode, root, env, stateDir, agents: agents() });
}

export const openCodeOf = (host: EffectHost): OpenCodeService => host.shared(createService);

/** Stops waiting on abort, and lets the work go on: other steps share the server that is starting. */
export function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(signal.reason as Error);
    if (signal.aborted) giveUp();
    signal.addEventListener('abort', giveUp);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', giveUp));
  });
}

/** Holds the host's server while `work` lasts. */
export async function withBackend<Value>(
  { host, signal }: EffectContext,
  work: (backend: Backend, serverId: string) => Promise<Value>,
): Promise<Value> {
  signal.throwIfAborted();
  const lease = openCodeOf(host).lease();
  try {
    return await work(await unlessAborted(lease.backend, signal), lease.serverId);
  } finally {
    lease.release();
  }
}
