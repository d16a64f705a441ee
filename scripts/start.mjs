import { spawn } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { cacheFolder } from './cache.mjs';
import {
  canHaveCodeServer,
  codeServerCommand,
  codeServerProfile,
  listeningAddress,
  SERVE_ON_LOOPBACK,
} from './code-server.mjs';
import { installDependencies } from './dependencies.mjs';
import { root } from './paths.mjs';
import { findProgram, run } from './programs.mjs';

const examples = path.join(root, 'examples');

// A profile of its own leaves the user's editor as it is. It holds sockets, whose paths must be short.
const profile = path.join(cacheFolder, `start-${createHash('sha256').update(root).digest('hex').slice(0, 8)}`);

const FIRST_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'git.openRepositoryInParentFolders': 'never',
};

async function prepareProfile() {
  const user = path.join(profile, 'data/User');
  const created = await mkdir(user, { recursive: true, mode: 0o700 });
  if (created) await writeFile(path.join(user, 'settings.json'), JSON.stringify(FIRST_SETTINGS, null, 2));
}

async function openDesktop(code, vsix) {
  const args = ['--user-data-dir', path.join(profile, 'data'), '--extensions-dir', path.join(profile, 'extensions')];
  await run(code, [...args, '--install-extension', vsix, '--force']);
  await run(code, [...args, '--new-window', examples]);
}

async function openCodeServer(vsix) {
  const [program, ...entry] = await codeServerCommand();
  const { args, env } = codeServerProfile(profile);
  const password = randomBytes(12).toString('hex');
  await writeFile(path.join(profile, 'config.yaml'), `auth: password\npassword: '${password}'\ncert: false\n`, {
    mode: 0o600,
  });
  await run(program, [...entry, ...args, '--install-extension', vsix, '--force'], { env });
  const server = spawn(program, [...entry, ...args, ...SERVE_ON_LOOPBACK, examples], {
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => server.kill());
  console.log(`
Baton is ready.

  Address:   ${await listeningAddress(server)}/
  Password:  ${password}

Trust the folder, open Baton in the activity bar, and run the hello workflow. Ctrl+C stops the editor.`);
}

async function downloadDesktop() {
  const { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath } = await import('@vscode/test-electron');
  return resolveCliPathFromVSCodeExecutablePath(await downloadAndUnzipVSCode({ cachePath: cacheFolder }));
}

await installDependencies();
const { bundle } = await import('./bundle.mjs');
const { packageExtension } = await import('./vsix.mjs');
await bundle();
const vsix = await packageExtension();
await prepareProfile();

const code = findProgram('code');
if (code) await openDesktop(code, vsix);
else if (canHaveCodeServer()) await openCodeServer(vsix);
else await openDesktop(await downloadDesktop(), vsix);
