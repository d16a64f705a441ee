import { mkdtemp, rm } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { canHaveCodeServer } from '../../scripts/code-server.mjs';
import { packageExtension } from '../../scripts/vsix.mjs';
import { installExtensions } from './vscode-server.ts';

export async function setup(project) {
  const folder = await mkdtemp(path.join(os.tmpdir(), 'baton-installed-'));
  // The API suite needs no package, and runs without code-server too.
  if (canHaveCodeServer()) project.provide('installed', await installExtensions(folder, [await packageExtension()]));
  return () => rm(folder, { recursive: true, force: true, maxRetries: 5 });
}
