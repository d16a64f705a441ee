import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { findProgram, run } from './programs.mjs';

const VERSION = '4.114.0';

/** Downloads are kept here, for every checkout of this user. */
export const cacheFolder = path.join(process.env.XDG_CACHE_HOME || path.join(os.homedir(), '.cache'), 'baton');

const prefix = path.join(cacheFolder, `code-server-${VERSION}`);
const installedMarker = path.join(prefix, '.installed');

/** Whether code-server is here already, or micromamba can install it. */
export const canHaveCodeServer = () =>
  existsSync(installedMarker) || (process.platform !== 'win32' && Boolean(findProgram('code-server', 'micromamba')));

/** The words that start code-server, which is installed from conda-forge on first need. */
export async function codeServerCommand() {
  if (!existsSync(installedMarker)) {
    const onPath = findProgram('code-server');
    if (onPath) return [onPath];
    const micromamba = findProgram('micromamba');
    if (!micromamba) throw new Error('code-server was not found. Put code-server or micromamba on PATH.');
    console.log(`Installing code-server ${VERSION} from conda-forge into ${prefix}`);
    await rm(prefix, { recursive: true, force: true });
    await mkdir(cacheFolder, { recursive: true });
    await run(micromamba, ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', `code-server=${VERSION}`]);
    await writeFile(installedMarker, '');
  }
  // conda-forge's bin/code-server runs whichever `node` is on PATH, and splits arguments at spaces.
  return [path.join(prefix, 'bin/node'), path.join(prefix, 'share/code-server/out/node/entry.js')];
}

/** The arguments and environment that keep code-server inside the folder `profile`. */
export function codeServerProfile(profile, variables = {}) {
  const env = { ...process.env, EXTENSIONS_GALLERY: '{}', ...variables };
  // These would change the address or the password, or hand the call to an editor that is already open.
  for (const name of ['PORT', 'CODE_SERVER_HOST', 'PASSWORD', 'HASHED_PASSWORD', 'VSCODE_IPC_HOOK_CLI'])
    delete env[name];
  const args = [
    ...['--config', path.join(profile, 'config.yaml')],
    ...['--user-data-dir', path.join(profile, 'data')],
    ...['--extensions-dir', path.join(profile, 'extensions')],
    ...['--disable-telemetry', '--disable-update-check'],
  ];
  return { args, env };
}

export const SERVE_ON_LOOPBACK = [
  '--bind-addr',
  '127.0.0.1:0',
  '--disable-proxy',
  '--ignore-last-opened',
  '--disable-getting-started-override',
];

/** Resolves to the address that a code-server process reports once it listens. */
export function listeningAddress(child) {
  return new Promise((resolve, reject) => {
    let log = '';
    const read = (chunk) => {
      log = (log + chunk).slice(-10_000);
      const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(log)?.[1];
      if (address) resolve(address);
    };
    child.stdout.on('data', read);
    child.stderr.on('data', read);
    child.on('error', reject).on('exit', (code) => reject(new Error(`code-server ended with code ${code}:\n${log}`)));
  });
}
