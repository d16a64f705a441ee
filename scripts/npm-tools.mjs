import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { createRequire } from 'node:module';
import path from 'node:path';
import { cacheFolder, installOnce } from './cache.mjs';
import { root } from './paths.mjs';
import { npm } from './programs.mjs';

/**
 * Installs `scripts/tools/<name>` into the cache folder on first need, and gives its `node_modules`. These are not
 * `devDependencies`, since an install of Baton from git would download them.
 */
async function npmTool(name, flags) {
  const source = path.join(root, 'scripts/tools', name);
  const hash = createHash('sha256');
  for (const file of readdirSync(source).sort()) hash.update(readFileSync(path.join(source, file)));
  const folder = await installOnce(path.join(cacheFolder, `${name}-${hash.digest('hex').slice(0, 8)}`), async (cwd) => {
    await cp(source, cwd, { recursive: true });
    const args = ['install', '--prefix', cwd, '--omit=optional', '--no-audit', '--no-fund', '--loglevel=error'];
    await npm([...args, ...flags], { cwd, stdio: ['ignore', 2, 2] });
  });
  return path.join(folder, 'node_modules');
}

/** Its optional packages are a build for every kind of system. Without them, its install script fetches the one that fits. */
async function openCode(version, name) {
  return path.join(await npmTool(`opencode-${version}`, ['--ignore-scripts=false']), name, 'bin/opencode.exe');
}

/** The path of OpenCode's program, by major version. */
export async function openCodePrograms() {
  const [one, two] = await Promise.all([openCode(1, 'opencode-ai'), openCode(2, '@opencode/cli')]);
  return { 1: one, 2: two };
}

/** Its optional packages and install scripts serve only signing and publishing. */
export const installVsce = () => npmTool('vsce', ['--ignore-scripts']);

/** The `node_modules` of the programs that run as git hooks in the tests' repository. */
export const installHusky = () => npmTool('husky', ['--ignore-scripts']);
export const installCommitlint = () => npmTool('commitlint', ['--ignore-scripts', '--legacy-peer-deps']);

export async function createVSIX(options) {
  const vsce = createRequire(import.meta.url)(path.join(await installVsce(), '@vscode/vsce'));
  await vsce.createVSIX(options);
}
