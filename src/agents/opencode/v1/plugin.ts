import path from 'node:path';
import { mkdir } from 'node:fs/promises';
import { pathToFileURL } from 'node:url';
import writeFileAtomic from 'write-file-atomic';
import { BatonError } from '../../../model/errors.ts';
import type { Launch } from '../../backend.ts';
import { withConfig } from '../config.ts';
import { PLUGIN } from './plugin-source.ts';

/** The user's environment, with Baton's plugin added to whatever `OPENCODE_CONFIG_CONTENT` holds. */
export async function withPlugin({ env, stateDir, agents }: Launch): Promise<NodeJS.ProcessEnv> {
  if (/^(1|true)$/i.test(env.OPENCODE_PURE ?? ''))
    throw new BatonError(
      'opencode-config',
      "OPENCODE_PURE turns off plugins, and Baton needs its own to keep the server's password from agents. Unset it.",
    );
  const file = path.join(stateDir, 'host-plugin.mjs');
  await mkdir(stateDir, { recursive: true });
  await writeFileAtomic(file, `const AGENTS = ${JSON.stringify(agents)};\n${PLUGIN}`);
  // With any plugin, the first prompt waits for an npm install, whose retries take over a minute when offline.
  const added = 'npm_config_fetch_retries' in env ? {} : { npm_config_fetch_retries: '0' };
  const hidden = ['OPENCODE_SERVER_PASSWORD', ...Object.keys(added)];
  return withConfig({ ...env, ...added }, [
    ['plugin', -1],
    [pathToFileURL(file).href, { hidden }],
  ]);
}
