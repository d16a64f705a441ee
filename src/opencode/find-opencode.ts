import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { BatonError, messageOf } from '../model/errors.ts';

export const INSTALL_COMMAND = 'npm install -g opencode-ai';

const VERSION_TIMEOUT_MS = 60_000;

/** Where installers put OpenCode. An editor started from the desktop often has none of these on its PATH. */
function installFolders(env: NodeJS.ProcessEnv, home: string): string[] {
  const own = ['.opencode/bin', '.local/bin', 'bin', '.bun/bin', '.npm-global/bin', '.volta/bin'];
  const system =
    process.platform === 'win32'
      ? [path.join(env.APPDATA ?? home, 'npm'), path.join(home, 'scoop', 'shims')]
      : ['/opt/homebrew/bin', '/usr/local/bin', '/home/linuxbrew/.linuxbrew/bin'];
  return [...own.map((folder) => path.join(home, folder)), ...system];
}

/** On Windows npm installs a `.cmd` shim, which only a shell can start, so the program behind it is taken. */
const NAMES =
  process.platform === 'win32' ? ['opencode.exe', 'node_modules/opencode-ai/bin/opencode.exe'] : ['opencode'];

const isFile = (file: string): boolean => statSync(file, { throwIfNoEntry: false })?.isFile() === true;

export function homeOf(env: NodeJS.ProcessEnv): string {
  return env.HOME ?? env.USERPROFILE ?? homedir();
}

export function findOpenCode(named: string | undefined, root: string, env: NodeJS.ProcessEnv): string {
  const home = homeOf(env);
  if (named) {
    const file = path.resolve(root, named.replace(/^~(?=[/\\])/, home));
    if (isFile(file)) return file;
    throw new BatonError('opencode-missing', `There is no program at ${file}. Correct baton.opencodePath or BATON_OPENCODE.`);
  }
  const folders = [...(env.PATH ?? '').split(path.delimiter), ...installFolders(env, home)];
  const found = folders.flatMap((folder) => NAMES.map((name) => path.join(folder, name))).find(isFile);
  if (found) return found;
  throw new BatonError(
    'opencode-missing',
    `Agent steps need OpenCode, which is not on PATH or in ${installFolders(env, home).join(', ')}. ` +
      `Install it with "${INSTALL_COMMAND}", or name it in the setting baton.opencodePath or in BATON_OPENCODE.`,
  );
}

export async function versionOf(program: string, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<string> {
  const refuse = (reason: string): never => {
    throw new BatonError(
      'opencode-broken',
      `${program} does not work as OpenCode: ${reason.trim()}\nInstall it again with "${INSTALL_COMMAND}".`,
    );
  };
  const options = { env, signal, timeout: VERSION_TIMEOUT_MS, windowsHide: true };
  const { stdout } = await promisify(execFile)(program, ['--version'], options).catch((error: unknown) =>
    refuse(messageOf(error)),
  );
  return /\d+\.\d+\.\d+/.exec(stdout)?.[0] ?? refuse(`it gave "${stdout.trim().slice(0, 200)}" for its version.`);
}
