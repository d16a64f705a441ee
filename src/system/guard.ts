import { childEnv } from './child-env.ts';
import GUARD from './guard.embedded.js?raw';

/** A long-lived program that must not outlive Baton, and how to stop it. */
export interface GuardSettings {
  command: string[];
  /** Variables for the program alone, which the guard's own Node does not act on. */
  environment?: Record<string, string>;
  /** Passes the guard's stdin on to the program. Otherwise the program has none. */
  relayStdin: boolean;
  /** A POST that is sent before any signal. */
  shutdownRequest?: { url: string; headers: Record<string, string> };
  /** Both count from the end of that request. */
  sigtermAfterMs: number;
  sigkillAfterMs: number;
}

/**
 * How to start a program under the guard (`guard.embedded.js`). Give it a pipe for stdin, and close that to stop it.
 * The settings may hold secrets, so they are in the environment and not in the arguments, which any user can list.
 */
export function guarded(
  settings: GuardSettings,
  env: NodeJS.ProcessEnv,
): { command: string; args: string[]; env: Record<string, string> } {
  return {
    command: process.execPath,
    args: ['-e', GUARD],
    env: { ...childEnv(env), ELECTRON_RUN_AS_NODE: '1', BATON_GUARD: JSON.stringify(settings) },
  };
}
