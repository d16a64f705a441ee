import { existsSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rm, stat, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { bundle } from './bundle.mjs';
import { createVSIX } from './npm-tools.mjs';
import { manifest, root } from './paths.mjs';
import { npm } from './programs.mjs';

/** libSQL's native addon for each of vsce's targets. */
const ADDONS = {
  'linux-x64': '@libsql/linux-x64-gnu',
  'linux-arm64': '@libsql/linux-arm64-gnu',
  'linux-armhf': '@libsql/linux-arm-gnueabihf',
  'alpine-x64': '@libsql/linux-x64-musl',
  'alpine-arm64': '@libsql/linux-arm64-musl',
  'darwin-x64': '@libsql/darwin-x64',
  'darwin-arm64': '@libsql/darwin-arm64',
  'win32-x64': '@libsql/win32-x64-msvc',
};

export const TARGETS = Object.keys(ADDONS);

const MAX_BYTES = 8_000_000;

const hostSystem = existsSync('/etc/alpine-release') ? 'alpine' : process.platform;
const hostTarget = `${hostSystem}-${process.arch === 'arm' ? 'armhf' : process.arch}`;

/** Removes a package that is too large, so that it cannot be published by mistake. */
export async function enforceSize(packagePath) {
  const { size } = await stat(packagePath);
  if (size < MAX_BYTES) return;
  await rm(packagePath);
  throw new Error(`${path.basename(packagePath)} has ${size} bytes, and must stay under ${MAX_BYTES}.`);
}

/** The folder of an addon's package. Another platform's is fetched into `scratch`. */
async function addonFolder(addon, scratch) {
  const installed = path.join(root, 'node_modules', addon);
  if (existsSync(installed)) return installed;
  const { packages } = createRequire(import.meta.url)('../package-lock.json');
  const spec = `${addon}@${packages['node_modules/libsql'].version}`;
  await npm(['install', '--prefix', scratch, '--force', '--no-save', '--ignore-scripts', '--loglevel=error', spec]);
  return path.join(scratch, 'node_modules', addon);
}

/** The editor's JavaScript service loads a plugin only as a package in the extension's own `node_modules`. */
async function stagePlugin(stage) {
  const [{ name }] = manifest.contributes.typescriptServerPlugins;
  const folder = path.join(stage, 'node_modules', name);
  await mkdir(folder, { recursive: true });
  await writeFile(path.join(folder, 'package.json'), JSON.stringify({ name, version: manifest.version }));
  await writeFile(
    path.join(folder, 'index.js'),
    "module.exports = require('../../dist/script-plugin.cjs').scriptPlugin;\n",
  );
  return name;
}

/** Builds and packages the extension in a folder of its own, so `dist/` may be in use. Returns the .vsix's path. */
export async function packageExtension(target = hostTarget) {
  const addon = ADDONS[target];
  if (!addon) throw new Error(`Cannot package for ${target}. Choose one of: ${TARGETS.join(', ')}.`);
  const packagePath = path.join(root, `${manifest.name}-${target}-${manifest.version}.vsix`);
  const scratch = await mkdtemp(path.join(os.tmpdir(), 'baton-vsix-'));
  const stage = path.join(scratch, 'extension');
  try {
    await bundle(path.join(stage, 'dist'));
    await cp(await addonFolder(addon, scratch), path.join(stage, 'dist/node_modules', addon), { recursive: true });
    const files = [...manifest.files, 'README.md', 'CHANGELOG.md', 'LICENSE'].filter(
      (file) => file !== 'dist' && existsSync(path.join(root, file)),
    );
    for (const file of files) await cp(path.join(root, file), path.join(stage, file), { recursive: true });
    const plugin = await stagePlugin(stage);
    const shipped = {
      ...manifest,
      files: ['dist', `node_modules/${plugin}`, ...files],
      dependencies: { [plugin]: manifest.version },
      scripts: undefined,
      devDependencies: undefined,
    };
    await writeFile(path.join(stage, 'package.json'), JSON.stringify(shipped, null, 2));
    await createVSIX({
      cwd: stage,
      packagePath,
      target,
      useYarn: false,
      allowMissingRepository: true,
      // vsce makes the README's links absolute from the repository's address, and fails where there is none.
      rewriteRelativeLinks: 'repository' in manifest,
    });
    await enforceSize(packagePath);
    return packagePath;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
