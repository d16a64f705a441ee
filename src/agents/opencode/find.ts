import { execFile } from 'node:child_process';
import { posix, win32 } from 'node:path';
import { promisify } from 'node:util';
import { BatonError, messageOf } from '../../model/errors.ts';
import { childEnv } from '../../system/child-env.ts';
import { findProgram, type Machine } from '../../system/find-program.ts';
import { homeOf } from './common/config.ts';

const VERSION_TIMEOUT_MS = 60_000;
const SETTING = 'the setting baton.opencodePath (BATON_OPENCODE)';

export const HOW_TO_INSTALL = `Install it with "npm install -g opencode-ai", or name it in ${SETTING}.`;

/** Where installers put OpenCode. An editor started from the desktop often has none of these on its PATH. */
function installFolders({ platform, env }: Machine): string[] {
  const own = ['.opencode/bin', '.local/bin', 'bin', '.bun/bin'];
  if (platform === 'win32')
    return [...own, 'scoop/shims', 'AppData/Roaming/npm'].map((folder) => win32.join(homeOf(env), folder));
  return [
    ...[...own, '.npm-global/bin', '.volta/bin'].map((folder) => posix.join(homeOf(env), folder)),
    ...['/opt/homebrew/bin', '/usr/local/bin', '/home/linuxbrew/.linuxbrew/bin'],
  ];
}

/** On Windows npm installs a `.cmd` shim, which only cmd.exe can start. One of these is the program behind it. */
const BEHIND_SHIM = ['opencode-ai', '@opencode/cli'].map((name) => `node_modules/${name}/bin/opencode.exe`);

/** The program that the user `named`, or else the first on PATH, or else one in a usual place. */
export function findOpenCode(named: string | undefined, root: string, machine: Machine): string {
  const folders = installFolders(machine);
  const windows = machine.platform === 'win32';
  const search = (name: string): string | undefined =>
    findProgram(windows && /^opencode(\.cmd)?$/i.test(name) ? ['opencode', ...BEHIND_SHIM] : name, machine, folders);
  if (named) {
    const file = (windows ? win32 : posix).resolve(root, named.replace(/^~(?=[/\\])/, homeOf(machine.env)));
    const files = /opencode\.cmd$/i.test(file) ? BEHIND_SHIM.map((real) => win32.join(file, '..', real)) : [file];
    const program = /[/\\]/.test(named) ? files.find(machine.isProgram) : search(named);
    if (program) return program;
    throw new BatonError('opencode-missing', `OpenCode was not found at "${named}". Correct or clear ${SETTING}.`);
  }
  const program = search('opencode');
  if (program) return program;
  throw new BatonError(
    'opencode-missing',
    `OpenCode was not found. ${HOW_TO_INSTALL} Baton looked on PATH, and in ${folders.join(', ')}.`,
  );
}

export async function versionOf(program: string, env: NodeJS.ProcessEnv, signal: AbortSignal): Promise<string> {
  const refuse = (reason: string): never => {
    throw new BatonError(
      'opencode-broken',
      `${program} does not work as OpenCode: ${reason.trim()}\n${HOW_TO_INSTALL}`,
    );
  };
  const options = { env: childEnv(env), signal, timeout: VERSION_TIMEOUT_MS, windowsHide: true };
  const { stdout } = await promisify(execFile)(program, ['--version'], options).catch((error: unknown) =>
    refuse(messageOf(error)),
  );
  return /\d+\.\d+\.\d+/.exec(stdout)?.[0] ?? refuse(`it gave "${stdout.trim().slice(0, 200)}" for its version.`);
}
