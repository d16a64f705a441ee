import { KEY_VARIABLE } from '../model/secrets/variables.ts';

/**
 * The environment of every program or script that is not Baton itself: `env` without the encryption key, which would let
 * it read every run's secrets. Names are compared in upper case, as Windows compares them.
 */
export function childEnv(env: NodeJS.ProcessEnv): Record<string, string> {
  const kept: Record<string, string> = {};
  for (const [name, value] of Object.entries(env))
    if (value !== undefined && name.toUpperCase() !== KEY_VARIABLE) kept[name] = value;
  return kept;
}
