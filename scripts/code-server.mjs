import path from 'node:path';
import { condaPackage } from './conda.mjs';
import { findProgram } from './programs.mjs';

const { prefix, isInstalled, install } = condaPackage('code-server', '4.114.0');

/** Whether code-server is here already, or micromamba can install it. */
export const canHaveCodeServer = () =>
  isInstalled() || (process.platform !== 'win32' && Boolean(findProgram('code-server', 'micromamba')));

/** The words that start code-server, which is installed from conda-forge on first need. */
export async function codeServerCommand() {
  const onPath = !isInstalled() && findProgram('code-server');
  if (onPath) return [onPath];
  await install();
  // conda-forge's bin/code-server runs whichever `node` is on PATH, and splits arguments at spaces.
  return [path.join(prefix, 'bin/node'), path.join(prefix, 'share/code-server/out/node/entry.js')];
}

/** The arguments and environment that keep code-server inside the folder `profile`, with the extensions of `installed`. */
export function codeServerProfile(profile, variables = {}, installed = profile) {
  const env = { ...process.env, EXTENSIONS_GALLERY: '{}', ...variables };
  // These would change the address or the password, or hand the call to an editor that is already open.
  for (const name of ['PORT', 'CODE_SERVER_HOST', 'PASSWORD', 'HASHED_PASSWORD', 'VSCODE_IPC_HOOK_CLI'])
    delete env[name];
  const args = [
    ...['--config', path.join(profile, 'config.yaml')],
    ...['--user-data-dir', path.join(profile, 'data')],
    ...['--extensions-dir', path.join(installed, 'extensions')],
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
