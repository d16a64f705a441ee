import { applyEdits, modify, type JSONPath } from 'jsonc-parser';
import { BatonError } from '../model/errors.ts';

/** Adds to whatever `OPENCODE_CONFIG_CONTENT` holds. A path that ends in -1 appends to a list. */
export function withConfig(env: NodeJS.ProcessEnv, ...additions: [JSONPath, unknown][]): NodeJS.ProcessEnv {
  let config = env.OPENCODE_CONFIG_CONTENT?.trim() || '{}';
  for (const [path, value] of additions)
    try {
      config = applyEdits(config, modify(config, path, value, {}));
    } catch {
      const wanted = `its "${path[0]}" ${path.at(-1) === -1 ? 'a list' : 'an object'}`;
      throw new BatonError('opencode-config', `OPENCODE_CONFIG_CONTENT must be a JSON object, and ${wanted}.`);
    }
  return { ...env, OPENCODE_CONFIG_CONTENT: config };
}
