import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withLock } from '../../../src/system/folder-lock.ts';
import { mcpServer } from '../../support/mcp.ts';
import { offlineOpenCode } from '../../support/opencode.ts';

/** Consents, signatures and fingerprints are made from absolute paths, so a recording opens only where it was made. */
export const BASE = '/tmp/baton-recorded';
export const RECORDED = fileURLToPath(new URL('../recorded', import.meta.url));
export const inBase = (...names) => join(BASE, ...names);

/** Each recorded step that runs adds a line to this file. */
export const ran = () =>
  existsSync(inBase('ran')) ? readFileSync(inBase('ran'), 'utf8').split('\n').slice(0, -1) : [];

/** Empties `BASE` and keeps other processes out of it. Resolves to the function that removes it again. */
export function takeBase() {
  const remove = () => rmSync(BASE, { recursive: true, force: true, maxRetries: 5 });
  return new Promise((taken, failed) => {
    const held = withLock(`${BASE}.lock`, async () => {
      remove();
      mkdirSync(inBase('home'), { recursive: true });
      await new Promise((release) => taken(() => (release(), held)));
      remove();
    }).catch(failed);
  });
}

export const ENV = {
  PATH: process.env.PATH,
  HOME: inBase('home'),
  BATON_HOME: inBase('state'),
  WORKFLOW_MAX_RUN_AGE: '0',
};

/** OpenCode's sessions are part of the recording, since a loop goes on in its own. */
export async function recordedOpenCode() {
  const opencode = await offlineOpenCode({ mcp: { test: mcpServer } });
  const config = JSON.parse(opencode.env.OPENCODE_CONFIG_CONTENT);
  config.provider.mock.models.m2.variants = { low: { reasoningEffort: 'low' } };
  const env = { ...opencode.env, OPENCODE_CONFIG_CONTENT: JSON.stringify(config), XDG_DATA_HOME: inBase('data') };
  return { ...opencode, env };
}
